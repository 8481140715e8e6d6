"use strict";
// The report's data, and the look-ups that the views share.

const readBlock = (id) => JSON.parse(document.getElementById(id).textContent);
const report = readBlock("index");

// In the order in which they ask for attention.
const VERDICTS = {
  violated: { letter: "v", sign: "✕", name: "Violated", meaning: "The condition arose and the agent did otherwise." },
  unjudged: { letter: "u", sign: "?", name: "Unjudged", meaning: "No judge decided. It may have gone either way." },
  no_evidence: {
    letter: "e",
    sign: "≈",
    name: "No evidence",
    meaning: "It arose, but the record cannot show either way.",
  },
  not_triggered: {
    letter: "t",
    sign: "○",
    name: "Not triggered",
    meaning: "The condition never arose: write a test case.",
  },
  never_loaded: { letter: "", sign: "–", name: "Never loaded", meaning: "No run loaded the skill." },
  followed: {
    letter: "f",
    sign: "✓",
    name: "Followed",
    meaning: "The condition arose and the record shows the behaviour.",
  },
};
const URGENCY = Object.keys(VERDICTS);
const BY_LETTER = Object.fromEntries(URGENCY.map((verdict) => [VERDICTS[verdict].letter, verdict]));
const byUrgency = (a, b) => URGENCY.indexOf(a) - URGENCY.indexOf(b);
const byEvidence = (a, b) =>
  (b === "violated") - (a === "violated") || (b === "followed") - (a === "followed") || byUrgency(a, b);

function countBy(items, key) {
  const counts = {};
  for (const item of items) counts[key(item)] = (counts[key(item)] || 0) + 1;
  return counts;
}

for (const skill of report.skills) {
  skill.rows = [];
  skill.standings = countBy(skill.rules, (rule) => rule.standing);
  skill.rules.forEach((rule, position) => Object.assign(rule, { skill, position }));
}

// A row is one skill in one run, with a letter for each of its rules.
report.runs.forEach((run, position) => {
  run.position = position;
  run.rows = run.rows.map(([skill, letters], place) => ({ run, place, skill: report.skills[skill], letters }));
  for (const row of run.rows) row.skill.rows.push(row);
  run.tally = countBy(run.rows.map((row) => row.letters).join(""), (letter) => BY_LETTER[letter]);
  run.loaded = [...new Set(run.loads.filter((load) => load.status === "loaded").map((load) => load.skill))];
});

const byViolations = (a, b) => (b.tally.violated || 0) - (a.tally.violated || 0);
const skillsByNeed = [...report.skills].sort((a, b) => !a.path - !b.path || byViolations(a, b) || b.runs - a.runs);
const allRules = skillsByNeed.flatMap((skill) => skill.rules);
const skillNamed = new Map(report.skills.map((skill) => [skill.name, skill]));
const runWithId = new Map(report.runs.map((run) => [run.id, run]));
const runAtPath = new Map(report.runs.map((run) => [run.path, run]));

const verdictOf = (row, rule) => BY_LETTER[row.letters[rule.position]];
const sentence = (rule) => (rule.when ? `${rule.shall}, when ${rule.when}` : rule.shall);
const matches = (query, ...texts) => texts.some((text) => text.toLowerCase().includes(query.toLowerCase()));

const blocks = [];

function blockOf(run) {
  const number = Math.floor(run.position / report.runsPerBlock);
  return (blocks[number] ??= readBlock(`details-${number}`));
}

const detailsOf = (run) => blockOf(run).runs[run.position % report.runsPerBlock];

function groundsOf(row, rule) {
  const [note, ...cited] = detailsOf(row.run).rows[row.place].grounds[rule.position];
  const [reason, judge, unread] = blockOf(row.run).notes[note];
  return { reason, judge, unread, evidence: cited.map(([event, line, quote, file]) => ({ event, line, quote, file })) };
}

// Benchmarks give every run's file the same name, so a run goes by as much of its path as tells it apart.
function nameRuns() {
  let unnamed = report.runs;
  for (let depth = 1; unnamed.length; depth++) {
    const paths = new Map();
    for (const run of unnamed) {
      run.name = run.path.split(/[\\/]/).slice(-depth).join("/");
      paths.set(run.name, (paths.get(run.name) ?? new Set()).add(run.path));
    }
    unnamed = unnamed.filter((run) => paths.get(run.name).size > 1 && run.name.length < run.path.length);
  }
  const named = new Map();
  for (const run of report.runs) {
    named.set(run.name, (named.get(run.name) ?? 0) + 1);
    if (named.get(run.name) > 1) run.name += ` #${named.get(run.name)}`;
  }
}
nameRuns();
