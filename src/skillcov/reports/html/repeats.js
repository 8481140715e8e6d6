// What repeated runs of a case show, and runs without the skill.

function ruleFinding([skill, id, text, note], title) {
  const candidates = skill ? skillNamed.get(skill).rules : allRules.filter((rule) => rule.skill.isCase);
  const rule = candidates.find((rule) => rule.id === id);
  const facts = h("small", [title, rule.skill.name, note].filter(Boolean).join(" · "));
  return h("a.entry.stop", { href: toRule(rule) }, h("span.grow", h("span.clamp", prose(text)), facts));
}

function repeatCards() {
  if (!report.repeats) return [];
  const { header, cases, passK, flaky, flakyNote } = report.repeats;
  const columns = header.map((name, n) => ({ name, kind: n > 0 && "count", cell: (cells) => cells[n] }));
  const sentences = passK.map((text) => h("p", text));
  const flakyList = list(flaky, (rule) => ruleFinding(rule), 5);
  return [
    card("Repeats", "worst case first", table(columns, cases, 10), h("div.body", sentences)),
    flaky.length && card("Flaky rules", flakyNote, flakyList),
  ];
}

function baselineCard() {
  if (!report.baseline) return null;
  const rules = list(report.baseline.rules, ([effect, rule]) => ruleFinding(rule, effect), 6);
  return card("Baseline", report.baseline.note, rules);
}
