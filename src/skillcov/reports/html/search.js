// Search over rules, the skills' text, runs and their timelines.

const MOST_EVENTS = 200;

function searchView({ q: query = "" }) {
  const rules = allRules.filter((rule) => matches(query, sentence(rule), rule.id, rule.skill.name));
  const runs = report.runs.filter((run) => runWanted(run, { text: query }));
  const lines = report.skills.flatMap((skill) =>
    skill.files.flatMap((file) =>
      file.lines.flatMap((text, n) => (matches(query, text) ? [{ skill, file: file.name, line: n + 1, text }] : [])),
    ),
  );
  const events = matchingEvents(query);
  const hit = (href, text, where) =>
    h("a.entry.stop", { href }, h("span.grow", h("code.clamp", text), h("small", where)));
  const lineHit = ({ skill, file, line, text }) =>
    hit(address({ view: "skill", skill: skill.name, file, line }), text, `${skill.name} · ${place(file, line)}`);
  const eventHit = ({ run, event, line, text }) => hit(toRun(run, event), text, place(run.name, line));
  const found = [
    rules.length &&
      card(
        "Rules",
        number(rules.length),
        list(rules, (rule) => ruleEntry(rule), 8),
      ),
    lines.length && card("Lines of skills", number(lines.length), list(lines, lineHit, 8)),
    events.length &&
      card(
        "Events",
        events.length < MOST_EVENTS ? number(events.length) : `the first ${number(events.length)}`,
        list(events, eventHit, 8),
      ),
    runs.length && card("Runs", number(runs.length), runTable(runs)),
  ].filter(Boolean);
  return [
    heading(`Search for “${query}”`),
    found.length ? h("div.stack", found) : empty("Nothing in this report matches."),
  ];
}

function matchingEvents(query) {
  const found = [];
  for (const run of report.runs) {
    const { timeline: steps, rows } = detailsOf(run);
    const hits = new Map();
    const quotes = rows.flatMap((row) => row.grounds.flatMap((cited) => cited.slice(1)));
    for (const [event, line, text] of quotes) if (matches(query, text)) hits.set(event, { run, event, line, text });
    for (const [event, line, , text] of steps) if (matches(query, text)) hits.set(event, { run, event, line, text });
    if (found.push(...hits.values()) >= MOST_EVENTS) break;
  }
  return found;
}
