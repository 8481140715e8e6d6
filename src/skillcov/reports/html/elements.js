// Small parts of the page. Strings only ever become text nodes and attribute values.

const printable = (text) => String(text).replace(/[\x00-\x08\x0b-\x1f]/g, "\ufffd");
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const place = (path, line) => (line ? `${path}:${line}` : path);

function fill(node, parts) {
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node) node.append(part);
    else if (part && typeof part === "object") setAttributes(node, part);
    else if (part) node.append(printable(part));
  }
  return node;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, printable(value));
  }
}

// h("p.note", {title: "…"}, "text", child). A part that is false, empty or 0 is left out.
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, parts);
}

// Rules name commands and files in backticks. Nothing else of Markdown is read.
const prose = (text) => text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? h("code.inline", part) : part));
const ruleText = (rule) => [
  h("span.muted", "shall "),
  prose(rule.shall),
  rule.when && h("span.muted", " when ", prose(rule.when)),
];

const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value || value === 0))}`;
const toSkill = (skill) => address({ view: "skill", skill: skill.name });
const toRule = (rule, run, show) =>
  address({ view: "skill", skill: rule.skill.name, rule: rule.id, run: run?.id, show });
const toRun = (run, event) => address({ view: "run", run: run.id, event });

function sign(verdict) {
  const { sign: text, name } = VERDICTS[verdict];
  return h(`span.sign.${verdict}`, { role: "img", "aria-label": name, title: name }, text);
}

const badge = (verdict, text) =>
  h(`span.badge.${verdict}`, h("b", { "aria-hidden": "true" }, VERDICTS[verdict].sign), text);
const present = (tally) => URGENCY.filter((verdict) => tally[verdict]);
const worded = (tally, verdict) => `${number(tally[verdict])} ${VERDICTS[verdict].name.toLowerCase()}`;
const badges = (tally) =>
  h(
    "span.badges",
    present(tally).map((verdict) => badge(verdict, worded(tally, verdict))),
  );

function shortBadges(tally) {
  const short = (verdict) =>
    fill(badge(verdict, number(tally[verdict])), [{ role: "img", title: worded(tally, verdict) }]);
  return h("span.badges.short", present(tally).map(short));
}

const card = (title, aside, ...body) =>
  h("section.card", h("header", h("h2", title), aside && h("span.muted", aside)), body);
const empty = (text) => h("p.empty", text);
const heading = (title, ...facts) =>
  h(
    "div.heading",
    h("h1", title),
    h(
      "p.facts",
      facts.filter(Boolean).map((f) => h("span", f)),
    ),
  );

// Draws `step` items at first and more on request, so that no view's cost grows with the number of runs.
function paged(container, items, draw, step, wrapped = container) {
  let shown = 0;
  const more = h("button.more", { type: "button", click: () => show(Math.max(step, 50))?.querySelector("a")?.focus() });
  function show(count) {
    const drawn = items.slice(shown, (shown += count)).map((item) => draw(item));
    container.append(...drawn);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    return drawn[0];
  }
  show(step);
  return [wrapped, more];
}

const list = (items, draw, step = 50) => paged(h("ul.list"), items, (item) => h("li", draw(item)), step);

// A column is {name, cell, order, kind}. One that has `order` can be sorted by.
function table(columns, items, step = 100) {
  const holder = h("div");
  function draw(sortedBy, direction) {
    const compare = (a, b) =>
      direction * ((sortedBy.order(a) > sortedBy.order(b)) - (sortedBy.order(a) < sortedBy.order(b)));
    const titles = columns.map((column, position) => {
      const click = () => {
        draw(column, column === sortedBy ? -direction : column.kind ? -1 : 1);
        holder.querySelectorAll("th")[position].firstChild.focus();
      };
      const sort = column === sortedBy && (direction > 0 ? "ascending" : "descending");
      const title = column.order ? h("button", { type: "button", click }, column.name) : column.name;
      return h("th", { scope: "col", class: column.kind, "aria-sort": sort }, title);
    });
    const body = h("tbody");
    const row = (item) =>
      h(
        "tr",
        columns.map((column) => h("td", { class: column.kind }, column.cell(item))),
      );
    const whole = h("div.scroll", h("table", h("thead", h("tr", titles)), body));
    holder.replaceChildren(...paged(body, sortedBy ? [...items].sort(compare) : items, row, step, whole));
  }
  draw();
  return holder;
}

const countColumn = (name, count) => ({ name, kind: "count", order: count, cell: (item) => number(count(item)) });

// A filter's value lives in the address, so that a link keeps it.
function chooser(key, label, options, state, alsoSet = {}) {
  const change = (event) => go({ ...route(), ...alsoSet, [key]: event.target.value });
  const option = ([value, text]) => h("option", { value, selected: value === (state[key] ?? "") }, text);
  return h("label", label, h("select", { id: `choose-${key}`, change }, options.map(option)));
}

function textFilter(label, state) {
  const input = (event) => event.isComposing || go({ ...route(), text: event.target.value, page: "" });
  const attributes = { id: "filter-text", type: "search", value: state.text, placeholder: label, "aria-label": label };
  return h("input", attributes, { input, compositionend: input });
}

function verdictFilter(what, counts, state) {
  const chip = (verdict, content) => {
    const click = () => go({ ...route(), show: verdict, page: "" });
    const pressed = String((state.show ?? "") === verdict);
    return h("button.chip", { type: "button", id: `show-${verdict}`, "aria-pressed": pressed, click }, content);
  };
  const chips = present(counts).map((verdict) => chip(verdict, badge(verdict, worded(counts, verdict))));
  return h(
    "div.chips",
    { role: "group", "aria-label": "Filter by verdict" },
    h("span.muted", what),
    chip("", h("span.badge", "All")),
    chips,
  );
}

// Beside its skill's text a rule needs no name, and `j` and `k` stop at its line instead.
function ruleEntry(rule, besideSkill = false) {
  const text = h("span.grow", h("span.clamp", ruleText(rule)), !besideSkill && h("small", rule.skill.name));
  const href = toRule(rule, undefined, besideSkill && route().show);
  return h(besideSkill ? "a.entry" : "a.entry.stop", { href }, sign(rule.standing), text, shortBadges(rule.tally));
}

function citation(run, { event, line, quote, file }) {
  return h(
    "a.quote",
    { href: toRun(run, event), title: place(file || run.path, line) },
    h("span.at", line ? `line ${line}` : `event ${event + 1}`),
    h("code", quote),
  );
}

function grounds(row, rule) {
  const { reason, judge, unread, evidence } = groundsOf(row, rule);
  const notes = [
    reason,
    unread && "The agent never read this rule.",
    !["", "checks", "skillcov"].includes(judge) && `Judged by ${judge}.`,
  ];
  return [
    notes.filter(Boolean).map((note) => h("p.reason", prose(note))),
    evidence.map((cited) => citation(row.run, cited)),
  ];
}
