// Bars and the curve. What is undecided is hatched, so that it differs by more than colour.

const percentOf = (count, total) => `${(100 * count) / total}%`;

function rangeBar({ sure, possible, total, interval }) {
  const whisker = interval && { left: `${interval.low}%`, width: `${interval.high - interval.low}%` };
  return h(
    "span.bar",
    { "aria-hidden": "true" },
    total && h("i.sure", { style: { width: percentOf(sure, total) } }),
    total && h("i.open", { style: { width: percentOf(possible - sure, total) } }),
    whisker && h("i.whisker", { style: whisker }),
  );
}

function shareCell(share) {
  const interval =
    share.interval && h("small", { title: `95% interval, over ${share.interval.unit}` }, `[${share.interval.text}]`);
  return h(
    "span.share",
    h("span", h(share.total ? "b" : "span.muted", share.text), " ", interval),
    share.total && rangeBar(share),
  );
}

const lowEnd = (share) => (share.total ? share.sure / share.total : -1);
const shareColumn = (name, share) => ({
  name,
  kind: "range",
  order: (item) => lowEnd(share(item)),
  cell: (item) => shareCell(share(item)),
});

const drawing = (tag, ...parts) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

function growthChart() {
  const points = report.growth;
  const last = points.at(-1);
  if (!last.runs || !last.total) return empty("There is no rule or no run to draw.");
  const [left, right, top, bottom] = [38, 372, 10, 140];
  const x = (runs) => left + ((right - left) * runs) / last.runs;
  const y = (count) => bottom - ((bottom - top) * count) / last.total;
  const steps = (end) => `M${left} ${bottom}${points.map((point) => `H${x(point.runs)}V${y(point[end])}`).join("")}`;
  const grid = [0, 50, 100].map((percent) => {
    const level = y((last.total * percent) / 100);
    return [
      drawing("path", { class: "grid", d: `M${left} ${level}H${right}` }),
      drawing("text", { x: left - 6, y: level + 4, "text-anchor": "end" }, `${percent}%`),
    ];
  });
  const hatch = { id: "hatch", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  const rise = points.findLast((point, n) => n && point.sure > points[n - 1].sure);
  const caption = rise
    ? `The last new rule was covered by run ${number(rise.runs)} of ${number(last.runs)}.`
    : "No run is known to cover a rule.";
  const chart = drawing(
    "svg",
    { viewBox: "0 0 380 162", role: "img", "aria-label": `Skill coverage reaches ${last.text}. ${caption}` },
    drawing("pattern", hatch, drawing("path", { d: "M1 0V5" })),
    grid,
    drawing("path", { d: `${steps("possible")}V${bottom}Z`, fill: "url(#hatch)" }),
    drawing("path", { class: "area", d: `${steps("sure")}V${bottom}Z` }),
    drawing("path", { class: "line", d: steps("sure") }),
    drawing("text", { x: left, y: 157 }, "oldest first"),
    drawing("text", { x: right, y: 157, "text-anchor": "end" }, counted(last.runs, "run")),
  );
  return h(
    "figure.body",
    chart,
    h("figcaption.muted", caption, last.possible > last.sure && " The hatched part is unjudged."),
  );
}
