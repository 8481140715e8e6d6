// The first screen: the outcome, the figures, and what needs attention.

function overview() {
  const broken = allRules.filter((rule) => rule.tally.violated).sort(byViolations);
  const facts = [
    counted(report.runs.length, "run"),
    counted(report.skills.filter((skill) => !skill.isCase).length, "skill"),
    ...report.withoutLoads.map((text) => h("a", { href: address({ view: "runs", loaded: "nothing" }) }, text)),
    report.baselines && `${counted(report.baselines, "baseline run")} set aside`,
    report.outcome.meaning,
  ];
  const attention = [gates(), violations(broken), loading(), problems(), notJudged(), gaps()].filter(Boolean);
  const details = [repeatCards(), baselineCard(), skillTable(skillsByNeed, 8)];
  const side = [funnel(), !report.loadsOnly && card("Coverage as runs are added", "", growthChart()), spend()];
  return [
    heading([h(`span.outcome.${report.outcome.name}`, report.outcome.word), headline(broken)], ...facts),
    !report.loadsOnly && figures(),
    h("div.columns", h("div.stack", attention, details), h("div.stack", side)),
    h("footer.muted", `skillcov ${report.version}`),
  ];
}

function headline(broken) {
  const unmet = new Set(report.unmet.map((item) => item.gate).filter((gate) => gate !== "input")).size;
  const text = `${unmet ? `${counted(unmet, "gate")} unmet; ` : ""}${violationsInWords(broken)}`;
  return text[0].toUpperCase() + text.slice(1);
}

function violationsInWords(broken) {
  if (report.loadsOnly) return "only loading was looked at";
  const times = report.tally.violated > broken.length ? `, ${counted(report.tally.violated, "time")}` : "";
  if (broken.length) return `${counted(broken.length, "rule")} violated${times}`;
  const judged = report.figures["Pairs judged"];
  if (!judged.sure) return "no rule was judged";
  return judged.sure < judged.total ? `no violation in the ${judged.text} that was judged` : "no violation";
}

function figures() {
  const of = (share, what) => `${number(share.sure)} of ${number(share.total)} ${what}`;
  const open = (share) => (share.possible > share.sure ? `; ${number(share.possible - share.sure)} unjudged` : "");
  const notes = {
    "Skill coverage": (share) => of(share, "rules exercised") + open(share),
    "Pair coverage": (share) => of(share, "rule and run pairs") + open(share),
    Following: () => report.known,
    "Pairs judged": (share) => of(share, "pairs decided"),
    "Task success": (share) => `${of(share, "runs")}; no part of coverage`,
  };
  const shown = Object.entries(report.figures).filter(([name, share]) => share.total || name !== "Task success");
  const figure = ([name, share]) =>
    h(
      "div.card.figure",
      h("h2", name),
      h("strong", share.text),
      rangeBar(share),
      h("small", share.total ? notes[name](share) : "Nothing to measure"),
    );
  return h("div.figures", shown.map(figure));
}

function finding(verdict, href, text, note) {
  const mark = h(
    `span.sign.${verdict}`,
    { "aria-hidden": "true" },
    verdict === "violated" ? "✕" : verdict === "unjudged" ? "?" : "!",
  );
  return h(
    href ? "a.entry.stop" : "div.entry",
    { href },
    mark,
    h("span.grow", h("span", text), note && h("small.clamp", note)),
  );
}

function gates() {
  const held = Object.keys(report.held).filter((gate) => !report.unmet.some((item) => item.gate === gate));
  if (!report.unmet.length)
    return (
      held.length &&
      card(
        "Gates that hold",
        "",
        h(
          "div.body.badges",
          held.map((gate) => badge("followed", gate)),
        ),
      )
    );
  const draw = ({ gate, subject, state, detail, line }) => {
    const [run, skill] = [runAtPath.get(subject), skillNamed.get(subject)];
    const href = run
      ? toRun(run, run.loads.find((load) => line && load.line === line)?.event)
      : skill && toSkill(skill);
    const text = [h("b", state === "failed" ? "Failed: " : "Incomplete: "), detail];
    return finding(
      state === "failed" ? "violated" : "unjudged",
      href,
      text,
      `${gate} · ${place(run?.name ?? subject, line)}`,
    );
  };
  const items = [...report.unmet].sort((a, b) => a.state.localeCompare(b.state));
  return card("Unmet gates", held.length && `${counted(held.length, "other gate")} held`, list(items, draw, 4));
}

const violations = (broken) =>
  broken.length &&
  card(
    "Violated rules",
    "most often first",
    list(broken, (rule) => ruleEntry(rule), 6),
  );

function loading() {
  const found = report.runs.flatMap((run) => [
    ...run.loads
      .filter((load) => !run.loaded.includes(load.skill))
      .map((load) => [run, load.event, load.skill, `load ${load.status}`, load.reason]),
    ...run.rejected.map(({ name, reason }) => [run, "", name, "refused at start-up", reason]),
    ...run.missed.map(([name, reason]) => [run, "", name, "fitted the request and was not loaded", reason]),
    ...run.loads
      .filter((load) => load.selection?.answer === "no")
      .map((load) => [run, load.event, load.skill, "did not fit the request", load.selection.reason]),
  ]);
  const draw = ([run, event, name, what, reason]) =>
    finding("not_triggered", toRun(run, event), [h("b", name), `: ${what}`], [run.name, reason && ` · ${reason}`]);
  // One of each kind comes first, so that the first few are not all alike.
  const seen = new Map();
  const turn = ([, , name, what]) => seen.set(name + what, (seen.get(name + what) ?? 0) + 1).get(name + what);
  const turns = new Map(found.map((item) => [item, turn(item)]));
  found.sort((a, b) => turns.get(a) - turns.get(b));
  return found.length && card("Loading and choice", counted(found.length, "finding"), list(found, draw, 3));
}

function problems() {
  const draw = ({ file, line, message, code, unread }) =>
    finding(unread ? "unjudged" : "not_triggered", "", message, `${place(file, line)} · ${code}`);
  const found = [...report.problems].sort((a, b) => !a.unread - !b.unread);
  return (
    found.length &&
    card(
      "Problems with the input",
      "",
      list(found, (problem) => draw(problem), 3),
    )
  );
}

function notJudged() {
  const questions = { load: "whether the skill fitted the request", run: "whether a fitting skill was missed" };
  const reasons = [
    ...Object.entries(report.shortfalls).flatMap(([noun, counts]) =>
      counts.map(([reason, count]) => [count, noun, reason]),
    ),
    ...Object.entries(report.choices).map(([noun, share]) => [share.total - share.sure, noun, questions[noun]]),
  ].filter(([count]) => count);
  const draw = ([count, noun, reason]) =>
    h("div.entry", sign("unjudged"), h("span.grow", reason), h("span.muted.whole", counted(count, noun)));
  const rules =
    report.tally.unjudged && h("a", { href: address({ view: "skills", show: "unjudged" }) }, "See the rules");
  return !report.loadsOnly && reasons.length && card("Not judged", rules, list(reasons, draw, 4));
}

function gaps() {
  const rules = allRules.filter((rule) => ["not_triggered", "no_evidence"].includes(rule.standing));
  const unloaded = report.skills.filter((skill) => !skill.runs);
  const absence = (skill) =>
    skill.isCase ? "no run was judged" : skill.loadingUnknown ? "no load on record" : "never loaded";
  const draw = (item) =>
    item.rules
      ? finding(
          "not_triggered",
          toSkill(item),
          [h("b", item.name), `: ${absence(item)}`],
          item.rules.length && counted(item.rules.length, "rule"),
        )
      : ruleEntry(item);
  return (
    rules.length + unloaded.length &&
    card("Never exercised", "write a test case, or record more", list([...unloaded, ...rules], draw, 4))
  );
}

function funnel() {
  const stage = ([name, share]) => {
    const count = share.total ? `${number(share.sure)} of ${number(share.total)}` : "none to count";
    return h(
      "li",
      h("span", name),
      h("span.whole", h("span.muted", count), " ", share.total && h("b", share.text)),
      rangeBar(share),
    );
  };
  const stages = Object.entries(report.funnel).slice(0, report.loadsOnly ? 2 : undefined);
  return card("How much was judged", "", h("ol.funnel.body", stages.map(stage)));
}

function spend() {
  const line = ({ judge, requests, cached, failed, cost }) =>
    h(
      "p",
      h("b", judge),
      `: ${counted(requests, "request")} (${cached} cached, ${failed} failed), ${cost === null ? "cost unknown" : `$${cost.toFixed(4)}`}`,
    );
  return report.spend.length && card("Model judges", "", h("div.body", report.spend.map(line)));
}
