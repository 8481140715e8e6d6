"""What holds for all reports at once: the same figures, and text that stays text."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import click
import pytest
from junitparser import JUnitXml
from made_up_results import analysis, results, skill, with_expectations
from markdown_it import MarkdownIt
from msgspec.structs import replace
from project import Project, command, publishing
from report_text import report_text

from skillcov.analysis import analyse
from skillcov.analysis.comparison import compare
from skillcov.model.case import Case
from skillcov.model.trace import Problem
from skillcov.reports import changes, tables, terminal
from skillcov.reports.formats import FORMATS, render

RUN = analysis({"pdf": "fvuetfu", "succeeded": True}, {"pdf": "ufuetvt", "succeeded": False}, {"succeeded": False})
FIGURES = {
    "Skill coverage": "42–71%",
    "Pair coverage": "35–64%",
    "Following": "27–81%",
    "Pairs judged": "57%",
    "Task success": "33%",
}
MARKUP = '</script><!--<b id="made">]]>&amp; `` | \\| @someone #1 [a](page.html) {0} **x** $script'
CONTROLS = "\x00\x1b[31m\x9b\u202e\ufffe\udc80\r\n# heading"
ODD = f"=1+1;=2 {CONTROLS} {MARKUP}"


def odd_analysis():
    rules = tuple(replace(c, id=f"{ODD}{c.id}", shall=ODD, when=ODD) for c in skill(ODD, 3).constraints)
    run = {ODD: "vut", "agent": ODD, "task": ODD, "case": ODD}
    found = results(run, skills=[skill(ODD, 3, constraints=rules)], gates={"min_following": "fully"})
    found = with_expectations(found, Case(id=ODD, prompt=ODD, require=(ODD,), expectations=(ODD,)), "v")
    trace = replace(found.traces[0], path=ODD, request=ODD, missed=(ODD,), missed_reasons={ODD: ODD})
    verdicts = tuple(replace(verdict, reason=ODD, judge=ODD) for verdict in found.verdicts)
    problems = (Problem(code="x", file=ODD, message=ODD, unread=True),)
    return analyse(replace(found, traces=(trace,), verdicts=verdicts, problems=problems))


def test_all_files_show_the_same_figures():
    gates = next(iter(JUnitXml.fromstring(render("junit", RUN).encode())))
    assert {p.name: p.value for p in gates.properties()} == {"Outcome": "reported", **FIGURES}
    assert json.loads(render("sarif", RUN))["runs"][0]["properties"] == {"Outcome": "reported", **FIGURES}
    assert json.loads(render("grading", RUN))["skillcov"] == FIGURES
    assert "| " + " | ".join(f"**{figure}**" for figure in FIGURES.values()) in render("markdown", RUN)
    assert json.loads(render("json", RUN))["summary"]["coverage"] == {"sure": 3, "possible": 5, "total": 7}
    xml = ElementTree.fromstring(render("cobertura", RUN))
    assert (xml.get("branches-covered"), xml.get("branches-valid"), xml.get("line-rate")) == ("3", "7", "0.4285")
    rows = {(r["table"], r["figure"]): r for r in csv.DictReader(io.StringIO(render("csv", RUN)))}
    for name, figure in FIGURES.items():
        ends = dict.fromkeys(rows["all", name][end].split(".")[0] for end in ("percent_low", "percent_high"))
        assert "–".join(ends) + "%" == figure
    assert rows["skill", "Skill coverage"]["percent_high"] == "71.42"
    text = click.unstyle(terminal.render(RUN, tables=True))
    assert "Skill coverage 42–71%, pair coverage 35–64%" in text
    assert re.search(r"^pdf +2 +2 +42–71% \[\d+–\d+\] +35–64% +57% +2 ", text, re.MULTILINE)


def test_the_page_shows_the_same_figures(open_page):
    page = open_page(RUN)
    shown = (page.locator(f".figure {part}").all_text_contents() for part in ("h2", "strong"))
    assert dict(zip(*shown, strict=True)) == FIGURES


@pytest.mark.parametrize("name", sorted(set(FORMATS) - {"json"}))
def test_no_report_carries_a_control_character(name):
    text = report_text(render(name, odd_analysis()))
    assert not re.search("[\x00-\x08\x1b\x9b\u202e\ufffe\udc80]", text)
    if name in ("junit", "cobertura"):
        root = ElementTree.fromstring(text)
        assert root.find(".//b") is None
        assert any(MARKUP in element.get("name", "") for element in root.iter())


def test_the_terminal_tables_and_diff_carry_no_escape_of_the_traces():
    found = odd_analysis()
    for text in ("\n".join(tables.lines(found)), changes.terminal(compare(RUN, found), found.results, full=True)):
        assert "\ufffd[31m" in text
        assert not re.search("[\x00\x1b\x9b\u202e]|\n# heading", click.unstyle(text))


def test_markdown_holds_foreign_text_only_in_code_spans():
    found = odd_analysis()
    for text in (render("markdown", found), changes.markdown(compare(RUN, found), found.results)):
        blocks = MarkdownIt("commonmark").enable("table").parse(text)
        spans = [child for block in blocks for child in block.children or ()]
        assert {span.type for span in spans} <= {"text", "code_inline", "strong_open", "strong_close", "softbreak"}
        outside = [token.content for token in (*spans, *blocks) if token.type in ("text", "html_block")]
        assert not re.search(r"@|#1|made|heading|script|`", " ".join(outside))
        assert any(MARKUP in span.content for span in spans)


def test_sarif_messages_hold_no_link_or_placeholder():
    message = json.loads(render("sarif", odd_analysis()))["runs"][0]["results"][0]["message"]["text"]
    assert r"\[a\](page.html) {{0}}" in message


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "\r\n=1", "＝1", 'a";=1', "a\n=1"])
def test_csv_holds_no_formula(label):
    text = render("csv", analysis({"pdf": "f", "task": label}))
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert any(cell.endswith(label.split()[-1]) for cell in cells)
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@", "＝")) or "\n" in cell for cell in cells)


def test_the_page_shows_markup_as_text_in_every_view(open_page):
    page = open_page(odd_analysis())
    links = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert all(link.startswith("#") for link in links)
    for address in {*links, "#view=search&q=made"}:
        page.evaluate("address => { location.hash = address; draw(); }", address)
        assert page.locator("#made").count() == 0
        assert '</script><!--<b id="made">' in page.text_content("main"), address
        assert not re.search("[\x00\x1b\u202e]|No such", page.text_content("main"))


def test_the_pages_policy_stops_a_script_that_is_not_its_own(browser):
    page = browser.new_page()
    page.set_content(render("html", RUN).replace("</body>", "<script>document.body.id = 'ran'</script></body>"))
    assert page.locator("h1").count() == 1
    assert page.locator("#ran").count() == 0


def test_the_command_writes_every_report_with_secrets_masked_and_redraws_them_alike(tmp_path):
    secret = "ghp_" + "a1B2" * 9
    project = Project(tmp_path)
    project.add(publishing(f"rsync --delete site/ {secret}:site", request=f"Publish with {secret}.").finish("Done."))

    def written(folder, *arguments):
        options = [word for name in FORMATS for word in (f"--{name}", tmp_path / folder / name)]
        assert command(*arguments, *options).exit_code == 0
        return {name: report_text((tmp_path / folder / name).read_bytes()) for name in FORMATS}

    first = written("first", "check", project.runs, "--skills", project.skills)
    assert all(secret not in text for text in first.values())
    assert all("[masked]" in first[name] for name in ("html", "junit", "markdown", "grading"))
    assert written("again", "report", tmp_path / "first/json") == first
