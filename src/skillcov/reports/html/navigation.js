// From the address to a view; the keyboard; the theme.

const VIEWS = new Map([
  ["overview", overview],
  ["skills", skillsView],
  ["skill", skillView],
  ["runs", runsView],
  ["run", runView],
  ["matrix", matrixView],
  ["tables", tablesView],
  ["search", searchView],
]);
const main = document.querySelector("main");
const tabs = [...document.querySelectorAll("nav a")];
const [searchBox, themeButton, help] = ["search", "theme", "help"].map((id) => document.getElementById(id));
let shownPage = "";

// Changes a filter without adding to the browser's history.
function go(state) {
  history.replaceState(null, "", address(state));
  draw();
}

function draw() {
  const state = route();
  const view = VIEWS.has(state.view) ? state.view : "overview";
  const page = JSON.stringify([view, view === "skill" && state.skill, view === "run" && state.run]);
  const { id: focused, selectionStart: caret } = document.activeElement;
  const scrolled = page === shownPage ? scrollY : 0;
  main.replaceChildren();
  fill(main, [VIEWS.get(view)(state)]);
  document.title = `${main.querySelector("h1").lastChild.textContent} · skillcov`;
  for (const tab of tabs) tab.ariaCurrent = [`#view=${view}`, `#view=${view}s`].includes(tab.hash) ? "page" : null;
  if (focused !== "search") searchBox.value = state.q ?? "";
  scrollTo(0, scrolled);
  const target = main.querySelector("[data-target=true]");
  const control = focused && document.getElementById(focused);
  (control || (target?.matches("a") ? target : target?.querySelector("a")) || main).focus({ preventScroll: true });
  if (control && typeof caret === "number" && focused !== "search") control.setSelectionRange(caret, caret);
  target?.scrollIntoView({ block: page === shownPage ? "nearest" : "center" });
  shownPage = page;
}

function step(direction) {
  const stops = [...main.querySelectorAll(".stop")];
  const from = main.contains(document.activeElement) && document.activeElement !== main && document.activeElement;
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = from ? stops.filter((stop) => from.compareDocumentPosition(stop) & side) : stops;
  const next = ahead.at(direction > 0 ? 0 : -1);
  next?.focus();
  if (next?.matches(".opens, .number")) {
    // A rule that is stated in several places must not pull the focus back to the first.
    const position = stops.indexOf(next);
    go(Object.fromEntries(new URLSearchParams(next.hash.slice(1))));
    main.querySelectorAll(".stop")[position].focus();
  }
}

const isDark = () =>
  (document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) ===
  "dark";
const labelTheme = () => (themeButton.textContent = isDark() ? "Light" : "Dark");

function switchTheme() {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  labelTheme();
}

const KEYS = new Map([
  ["/", () => (searchBox.focus(), searchBox.select())],
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["d", switchTheme],
  ["?", () => help.showModal()],
  ["Escape", () => document.getElementById("close")?.click()],
  ...tabs.map((tab, n) => [String(n + 1), () => tab.click()]),
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  if (event.target.matches("input, select")) {
    if (["Escape", "Enter"].includes(event.key) && event.target.matches("input")) {
      event.preventDefault();
      main.focus({ preventScroll: true });
    }
  } else if (KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
});

let typing;
searchBox.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    if (route().view !== "search") history.pushState(null, "", location.href);
    go(searchBox.value.trim() ? { view: "search", q: searchBox.value.trim() } : { view: "overview" });
  }, 150);
});

themeButton.addEventListener("click", switchTheme);
document.getElementById("show-help").addEventListener("click", () => help.showModal());
document.getElementById("close-help").addEventListener("click", () => help.close());
addEventListener("hashchange", draw);
fill(
  document.getElementById("legend"),
  URGENCY.map((verdict) => [h("dt", badge(verdict, VERDICTS[verdict].name)), h("dd", VERDICTS[verdict].meaning)]),
);
labelTheme();
draw();
