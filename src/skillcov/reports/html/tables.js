// The benchmark tables.

function tablesView() {
  const { tables, bands, note } = report.breakdown;
  const scopes = {
    "agent and model": "of the skills that any agent loaded on the same tasks",
    outcome: "of the skills that those runs loaded",
    task: "of the skills that its runs loaded",
  };
  const columns = (by) => [
    { name: by[0].toUpperCase() + by.slice(1), order: (row) => row.label, cell: (row) => row.label },
    countColumn("Runs", (row) => row.runs),
    countColumn("Loaded", (row) => row.loaded),
    shareColumn("Skill coverage", (row) => row.coverage),
    shareColumn("Pair coverage", (row) => row.pairs),
    { name: "Judged", kind: "count", order: (row) => lowEnd(row.judged), cell: (row) => row.judged.text },
    {
      ...countColumn("Violations", (row) => row.violations),
      cell: (row) => (row.judged.sure ? number(row.violations) : "–"),
    },
    { ...shareColumn("Task success", (row) => row.success), kind: "range apart" },
  ];
  const bandColumns = [
    { name: "Skill coverage", cell: (band) => band.label },
    { name: "Skills", kind: "count", cell: (band) => band.count },
    { name: "Share of skills", kind: "range wide", cell: shareCell },
  ];
  return [
    heading("Tables", note),
    h(
      "div.stack",
      Object.entries(tables).map(([by, rows]) =>
        card(`By ${by}`, scopes[by], rows.length ? table(columns(by), rows, 15) : empty("There is nothing to list.")),
      ),
      card("Coverage bands", "a skill whose range spans bands may be in any of them", table(bandColumns, bands)),
    ),
  ];
}
