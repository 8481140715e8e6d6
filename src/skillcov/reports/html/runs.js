// The list of runs, and one run's timeline beside its verdicts.

const outcomeOf = (run) => (run.succeeded === null ? "" : run.succeeded ? "succeeded" : "failed");

function runFilters(state) {
  const choose = (key, label, value) => {
    const values = [...new Set(report.runs.map(value))].filter(Boolean).sort();
    return (
      values.length > 1 &&
      chooser(key, label, [["", "any"], ...values.map((text) => [text, text])], state, { page: "" })
    );
  };
  return [
    textFilter("Filter runs", state),
    choose("agent", "Agent", (run) => run.agent),
    choose("task", "Task", (run) => run.task),
    choose("outcome", "Outcome", outcomeOf),
  ];
}

function runWanted(run, { text, agent, task, outcome, loaded }) {
  if ((agent && run.agent !== agent) || (task && run.task !== task) || (outcome && outcomeOf(run) !== outcome))
    return false;
  const names = [...run.loaded, ...run.rows.map((row) => row.skill.name)];
  if (loaded && (loaded === "nothing" ? run.loaded.length : !names.includes(loaded.slice(1)))) return false;
  return !text || matches(text, run.path, run.request, run.agent, run.task, ...run.loaded);
}

function runTable(runs) {
  const name = (run) => [h("a.stop", { href: toRun(run), title: run.path }, run.name), h("small.clip", run.request)];
  const columns = [
    { name: "Run", order: (run) => run.path, cell: name },
    {
      name: "Agent",
      order: (run) => run.agent,
      cell: (run) => [h("span.clip", run.agent), outcomeOf(run) && h("small", `task ${outcomeOf(run)}`)],
    },
    {
      name: "Loaded",
      order: (run) => run.loaded.length,
      cell: (run) => [run.loaded.join(", ") || h("span.muted", "nothing on record"), run.gap && h("small", run.gap)],
    },
    {
      name: "Verdicts",
      kind: "tally",
      order: (run) => run.tally.violated || 0,
      cell: (run) => (run.rows.length ? shortBadges(run.tally) : h("span.muted", "not judged")),
    },
  ];
  return runs.length ? table(columns, runs) : empty("No run matches.");
}

function runsView(state) {
  const chosen = report.runs.filter((run) => runWanted(run, state));
  const counts = Object.fromEntries(
    URGENCY.map((verdict) => [verdict, chosen.filter((run) => run.tally[verdict]).length]),
  );
  const runs = chosen.filter((run) => !state.show || run.tally[state.show]).sort(byViolations);
  const loaded = [["", "anything"], ["nothing", "nothing on record"], ...report.skills.map(({ name }) => [`=${name}`, name])];
  return [
    heading("Runs", `${number(runs.length)} of ${number(report.runs.length)}`, "most violations first"),
    h(
      "div.filters",
      runFilters(state),
      chooser("loaded", "Loaded", loaded, state),
      verdictFilter("Runs, on any rule", counts, state),
    ),
    h("section.card", runTable(runs)),
  ];
}

const rulesByEvidence = (row) => [...row.skill.rules].sort((a, b) => byEvidence(verdictOf(row, a), verdictOf(row, b)));

function runView(state) {
  const run = runWithId.get(state.run);
  if (!run) return missing("run");
  const details = detailsOf(run);
  const facts = [
    run.path,
    run.format,
    run.agent,
    run.task,
    outcomeOf(run) && `task ${outcomeOf(run)}`,
    details.started,
    run.gap && h("b", run.gap),
  ];
  return [
    heading(run.name, ...facts),
    h(
      "div.columns.even",
      card("Timeline", counted(details.events, "event"), timeline(run, state.event)),
      h("aside.panel", { "aria-label": "Verdicts" }, loadsCard(run), run.rows.map(verdictsCard)),
    ),
  ];
}

function timeline(run, aim) {
  const { timeline: steps, events } = detailsOf(run);
  if (!steps.length) return empty("No timeline was kept for this run.");
  const marks = {};
  for (const load of run.loads) (marks[load.event] ??= []).push(h("span.badge.load", `${load.skill}: ${load.status}`));
  for (const row of run.rows) {
    for (const rule of rulesByEvidence(row)) {
      for (const event of new Set(groundsOf(row, rule).evidence.map((cited) => cited.event))) {
        (marks[event] ??= []).push(
          h(
            "a.cites",
            { href: toRule(rule, run), title: sentence(rule) },
            sign(verdictOf(row, rule)),
            h("span.clip", prose(rule.shall)),
          ),
        );
      }
    }
  }
  const skipped = (count) => count > 0 && h("li.skipped", `${counted(count, "event")} not kept; see the trace's file`);
  const items = steps.map(([event, line, kind, text, tool, failed, actor], n) => {
    const aimed = aim === String(event);
    const at = h(
      marks[event] ? "a.number.stop" : "a.number",
      { href: toRun(run, event), tabindex: !marks[event] && -1, title: line ? `Line ${line} of the trace` : "" },
      String(line || event + 1),
    );
    const what = h("span.kind", tool || kind, actor && h("small.clip", actor));
    const body = h(
      "div.grow",
      h(kind === "call" ? "code" : "span", text),
      failed && h("b.failed", " (failed)"),
      marks[event] && h("div.marks", marks[event]),
    );
    return [
      skipped(event - (n ? steps[n - 1][0] + 1 : 0)),
      h("li.step", { "data-kind": kind, "aria-current": aimed, "data-target": aimed }, at, what, body),
    ];
  });
  return h("ol.timeline", items, skipped(events - steps.at(-1)[0] - 1));
}

function loadsCard(run) {
  const { missedUnjudged, loadingNone } = detailsOf(run);
  const answer = (question, choice) =>
    choice && h("small", `${question} ${choice.answer}`, choice.reason && `: ${choice.reason}`);
  const load = ({ skill, status, route: way, event, reason, seen, selection }) => {
    const how = `: ${status}, by ${way}${seen ? `, only lines ${seen.map((span) => span.join("–")).join(", ")}` : ""}`;
    return h(
      "a.entry",
      { href: toRun(run, event) },
      h("span.grow", h("span", h("b", skill), how), reason && h("small", reason), answer("Fitting?", selection)),
    );
  };
  const note = (...parts) => h("div.entry", h("span.grow", parts));
  const entries = [
    ...run.loads.map(load),
    !run.loads.length && note(h("span", "No load is on record."), answer("Right to load nothing?", loadingNone)),
    ...run.rejected.map(({ name, reason }) =>
      note(h("span", h("b", name), ": refused at start-up"), h("small", reason)),
    ),
    ...run.missed.map(([name, reason]) => note(h("span", h("b", name), ": missed"), h("small", reason))),
    missedUnjudged && note(h("small", `Whether a skill was missed is not settled: ${missedUnjudged}`)),
  ];
  return card(
    "Loads",
    "",
    list(entries.filter(Boolean), (entry) => entry),
  );
}

function verdictsCard(row) {
  const { known, rating } = detailsOf(row.run).rows[row.place];
  const entry = (rule) =>
    h(
      "div.entry",
      sign(verdictOf(row, rule)),
      h("div.grow", h("a.plain", { href: toRule(rule, row.run) }, ruleText(rule)), grounds(row, rule)),
    );
  return card(
    h("a", { href: toSkill(row.skill) }, row.skill.name),
    rating,
    h("p.body.muted", known),
    list(rulesByEvidence(row), entry, 12),
  );
}
