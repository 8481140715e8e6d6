// The list of skills, and one skill's text beside the rule that is open.

function skillTable(skills, step, title = "Skills") {
  const columns = [
    {
      name: "Name",
      order: (skill) => skill.name,
      cell: (skill) => [h("a.stop", { href: toSkill(skill) }, skill.name), h("small", origin(skill))],
    },
    countColumn("Runs", (skill) => skill.runs),
    { ...shareColumn("Coverage", (skill) => skill.coverage), kind: "range wide" },
    {
      name: "Rules",
      kind: "tally",
      order: (skill) => skill.standings.violated || 0,
      cell: (skill) => (skill.rules.length ? shortBadges(skill.standings) : h("span.muted", "none known")),
    },
  ];
  return card(
    title,
    "",
    skills.length
      ? table(report.loadsOnly ? columns.slice(0, 2) : columns, skills, step)
      : empty("No skill was given or loaded."),
  );
}

const origin = (skill) =>
  skill.isCase ? "written expectations" : report.loadsOnly ? "" : `rules: ${skill.denominator}`;

// A rule that some run followed can still have been left unjudged by another.
const hasVerdict = (rule, verdict) => !verdict || rule.standing === verdict || rule.tally[verdict] > 0;
const ruleCounts = (rules) =>
  Object.fromEntries(URGENCY.map((verdict) => [verdict, rules.filter((rule) => hasVerdict(rule, verdict)).length]));
const ruleFilter = (rules, state) => verdictFilter("Rules, in any run", ruleCounts(rules), state);
const wanted = (rule, state) =>
  hasVerdict(rule, state.show) && matches(state.text ?? "", sentence(rule), rule.id, rule.skill.name);

function skillsView(state) {
  const rules = allRules.filter((rule) => wanted(rule, state));
  const found = () =>
    card(
      "Rules",
      counted(rules.length, "rule"),
      rules.length ? list(rules, (rule) => ruleEntry(rule)) : empty("No rule matches."),
    );
  const [cases, skills] = [true, false].map((isCase) => skillsByNeed.filter((skill) => skill.isCase === isCase));
  return [
    heading(
      "Skills",
      counted(skills.length, "skill"),
      !report.loadsOnly && `skill coverage ${report.figures["Skill coverage"].text}`,
    ),
    !report.loadsOnly && h("div.filters", textFilter("Filter rules", state), ruleFilter(allRules, state)),
    state.show || state.text
      ? found()
      : h("div.stack", skillTable(skills, 100), cases.length && skillTable(cases, 20, "Cases")),
  ];
}

function skillView(state) {
  const skill = skillNamed.get(state.skill);
  if (!skill) return missing("skill");
  const open = skill.rules.find((rule) => rule.id === state.rule);
  const facts = [
    skill.path || (!skill.isCase && "not given: known only from traces"),
    h("a", { href: address({ view: "runs", loaded: `=${skill.name}` }) }, counted(skill.runs, "run")),
    `coverage ${skill.coverage.text}`,
    origin(skill),
    skill.rows.length && h("a", { href: address({ view: "matrix", skill: skill.name }) }, "matrix"),
  ];
  const source = skill.hasText
    ? skill.files.map((file) => sourceFile(skill, file, open, state))
    : card("SKILL.md", "", empty("The skill's text is in neither --skills nor a trace."));
  return [
    heading(skill.name, ...facts),
    h("div.filters", ruleFilter(skill.rules, state)),
    h(
      "div.columns.even",
      h("div.stack", source),
      h("aside.panel", { "aria-label": "Rule" }, open ? rulePanel(open, state) : ruleList(skill, state)),
    ),
  ];
}

function sourceFile(skill, file, open, state) {
  const seen = new Set();
  const lines = file.lines.map((text, index) => {
    const rules = (file.rules[index + 1] ?? [])
      .map((position) => skill.rules[position])
      .filter((rule) => hasVerdict(rule, state.show));
    rules.sort((a, b) => byUrgency(a.standing, b.standing));
    const aimed = !open && state.line === String(index + 1) && (state.file ?? "SKILL.md") === file.name;
    const parts = [
      { "data-target": aimed },
      h("span.number", String(index + 1)),
      h("span.signs", lineSigns(rules)),
      h("span.text", text),
    ];
    if (!rules.length) return h(/^#+ /.test(text) ? "div.line.title" : "div.line", parts);
    const first = rules.some((rule) => !seen.has(rule));
    const current = rules.includes(open);
    const target = current && !seen.has(open);
    rules.forEach((rule) => seen.add(rule));
    const href = toRule(rules[0], undefined, state.show);
    return h(`a.line.${rules[0].standing}${first ? ".stop.opens" : ""}`, parts, {
      href,
      tabindex: !first && -1,
      "aria-current": current,
      "data-target": target,
    });
  });
  return card(skill.isCase ? "Expectations" : file.name, "", h("div.source", lines));
}

// A rule that is followed in some runs and undecided in others must not look simply followed.
function lineSigns(rules) {
  const undecided = ["unjudged", "no_evidence"].filter((verdict) => rules.some((rule) => rule.tally[verdict]));
  return [...new Set([...rules.map((rule) => rule.standing), ...undecided])].slice(0, 3).map(sign);
}

function ruleList(skill, state) {
  const rules = skill.rules
    .filter((rule) => hasVerdict(rule, state.show))
    .sort((a, b) => byUrgency(a.standing, b.standing));
  return card(
    "Rules",
    "choose one, or a marked line",
    rules.length
      ? list(rules, (rule) => ruleEntry(rule, true), 200)
      : empty("No rule is known, so nothing was judged."),
  );
}

function rulePanel(rule, state) {
  const { skill } = rule;
  const close = h(
    "a",
    { id: "close", href: address({ view: "skill", skill: skill.name, show: state.show }) },
    "All rules",
  );
  const shared = skill.files
    .flatMap((file) => Object.values(file.rules))
    .filter((positions) => positions.includes(rule.position));
  const neighbours = [...new Set(shared.flat())]
    .filter((position) => position !== rule.position)
    .map((position) => skill.rules[position]);
  const marks = [
    rule.kind,
    rule.reviewed ? "reviewed" : "not reviewed",
    rule.stale && "stale: its text is no longer in the skill",
  ];
  const check = rule.check
    ? [
        h("span", prose(rule.demand)),
        h("details", h("summary", "As data"), h("pre", JSON.stringify(rule.check, null, 2))),
      ]
    : h("span.muted", "None. Write one in the constraints file, or add a model judge.");
  const isChosen = (row) => row.run.id === state.run;
  const rows = [...skill.rows].sort(
    (a, b) => isChosen(b) - isChosen(a) || byEvidence(verdictOf(a, rule), verdictOf(b, rule)),
  );
  const evidence = (row) =>
    h(
      "div.entry",
      { "aria-current": isChosen(row) },
      sign(verdictOf(row, rule)),
      h("div.grow", h("a.run", { href: toRun(row.run), title: row.run.path }, row.run.name), grounds(row, rule)),
    );
  return [
    card(
      [sign(rule.standing), h("code", rule.id)],
      close,
      h(
        "dl.body",
        rule.when && [h("dt", "When"), h("dd", prose(rule.when))],
        h("dt", "Shall"),
        h("dd", h("b", prose(rule.shall)), h("small", marks.filter(Boolean).join(" · "))),
        h("dt", "Check"),
        h("dd", check),
      ),
    ),
    neighbours.length &&
      card(
        "On the same lines",
        "",
        list(neighbours, (other) => ruleEntry(other, true), 4),
      ),
    card(
      "Evidence",
      badges(rule.tally),
      rows.length ? list(rows, evidence, 20) : empty("No run was judged against this rule."),
    ),
  ];
}

const missing = (what) => [heading(`No such ${what}`), empty("This link is for another report.")];
