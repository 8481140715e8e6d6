// One skill's rules against the runs that loaded it.

const MATRIX_COLUMNS = 30;

function matrixView(state) {
  const skills = skillsByNeed.filter((skill) => skill.rows.length);
  const skill = skills.find(({ name }) => name === state.skill) ?? skills[0];
  if (!skill) return [heading("Matrix"), empty("No rule was judged against any run.")];
  const rules = skill.rules.filter((rule) => hasVerdict(rule, state.show));
  const rows = skill.rows.filter((row) => runWanted(row.run, state));
  const violated = new Map(rows.map((row) => [row, row.letters.split("v").length]));
  rows.sort((a, b) => violated.get(b) - violated.get(a));
  const pages = Math.ceil(rows.length / MATRIX_COLUMNS);
  const page = Math.max(0, Math.min(parseInt(state.page) || 0, pages - 1));
  const start = page * MATRIX_COLUMNS;
  const shown = rows.slice(start, start + MATRIX_COLUMNS);
  const turn = (text, to) =>
    h(
      "button",
      { type: "button", id: `page-${text}`, disabled: to < 0 || to >= pages, click: () => go({ ...state, page: to }) },
      text,
    );
  const range = `runs ${number(start + 1)}–${number(start + shown.length)} of ${number(rows.length)}`;
  const names = skills.map(({ name }) => [name, name]);
  return [
    heading("Matrix", "each rule in each run", "runs with most violations first"),
    h(
      "div.filters",
      chooser("skill", "Skill", names, { skill: skill.name }, { page: "", show: "" }),
      runFilters(state),
      ruleFilter(skill.rules, state),
    ),
    rows.length
      ? card(
          skill.name,
          h("span.pager", range, pages > 1 && [turn("Previous", page - 1), turn("Next", page + 1)]),
          grid(rules, shown),
        )
      : empty("No run matches."),
  ];
}

function grid(rules, rows) {
  const title = ({ run }) =>
    h("th", { scope: "col" }, h("a", { href: toRun(run), title: run.path, tabindex: -1 }, h("bdi", run.name)));
  const line = (rule, n) => {
    const cell = (row, m) => {
      const verdict = verdictOf(row, rule);
      const label = `${VERDICTS[verdict].name} in ${row.run.name}`;
      return h(
        "td",
        h(
          `a.cell.${verdict}`,
          { href: toRule(rule, row.run), title: label, "aria-label": label, tabindex: n + m ? -1 : 0 },
          VERDICTS[verdict].sign,
        ),
      );
    };
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h("a.clip.stop.plain", { href: toRule(rule), title: sentence(rule), tabindex: -1 }, prose(rule.shall)),
      ),
      rows.map(cell),
    );
  };
  return h(
    "div.scroll.body",
    h(
      "table.matrix",
      { keydown: moveInGrid },
      h("thead", h("tr", h("td"), rows.map(title))),
      h("tbody", rules.map(line)),
    ),
  );
}

function moveInGrid(event) {
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const cell = event.target.closest("td, th");
  if (!move || !cell || event.altKey) return;
  event.preventDefault();
  event.currentTarget.rows[cell.parentNode.rowIndex + move[0]]?.cells[cell.cellIndex + move[1]]
    ?.querySelector("a")
    ?.focus();
}
