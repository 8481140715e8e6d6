"""The HTML report, in Chromium."""

import pytest
from made_up_results import analysis, results, skill, with_expectations

from skillcov import api
from skillcov.analysis import analyse
from skillcov.model.case import Case

MIXED = analysis(
    {"pdf": "fvuet", "agent": "one", "task": "a", "succeeded": True},
    {"pdf": "ufuet", "agent": "two", "task": "b", "succeeded": False},
    {"agent": "two"},
    skills=[skill("idle", 2)],
    gates={"require": ("pdf",)},
)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def visit(page, address):
    page.evaluate("address => { location.hash = address; draw(); }", address)


def test_the_overview_leads_with_what_needs_attention(open_page):
    page = open_page(MIXED)
    assert texts(page, "h1") == ["Failed1 gate unmet; 1 rule violated"]
    assert texts(page, ".columns h2")[:4] == ["Unmet gates", "Violated rules", "Not judged", "Never exercised"]
    assert texts(page, ".funnel .muted") == ["2 of 3", "2 of 3", "2 of 2", "5 of 10"]
    assert "reaches 28–42%" in page.locator("svg").get_attribute("aria-label")


def test_a_line_opens_its_rule_and_evidence_opens_the_timeline_at_the_event(open_page):
    page = open_page(analysis({"pdf": "f" * 40 + "v"}, {"pdf": "u" * 41}), "view=skill&skill=pdf")
    page.click("a.line.violated")
    page.wait_for_selector("#close")
    assert "do step 41" in texts(page, "aside dl")[0]
    assert "rm" in texts(page, "aside dl .inline")
    assert texts(page, "aside .reason") == ["why v", "why u"]
    page.click("a.quote")
    page.wait_for_selector(".timeline")
    for _ in ("by a click", "by its address"):
        step = page.locator(".step[aria-current=true]")
        assert "./pdf-r41 --run 0" in step.text_content()
        assert 0 < step.bounding_box()["y"] < 600
        page.reload()
    page.go_back()
    page.wait_for_selector("#close")


def test_every_marked_line_names_its_verdicts_without_colour(open_page):
    page = open_page(MIXED, "view=skill&skill=pdf")
    lines = page.locator("a.line").all()
    labels = [[sign.get_attribute("aria-label") for sign in line.locator(".sign").all()] for line in lines]
    assert labels == [["Followed", "Unjudged"], ["Violated"], ["Unjudged"], ["No evidence"], ["Not triggered"]]
    assert len(set(texts(page, "#legend b"))) == 6


def test_the_matrix_has_each_verdict_and_takes_arrow_keys(open_page):
    page = open_page(MIXED, "view=matrix")
    assert "".join(texts(page, ".cell")) == "✓?✕✓??≈≈○○"
    page.locator(".cell").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert "./pdf-r2 --run 1" in page.locator("aside .entry[aria-current=true]").text_content()


def test_long_lists_come_in_parts_and_nothing_is_out_of_reach(open_page):
    page = open_page(analysis(*[{"pdf": "f"}] * 129, {"pdf": "v"}), "view=runs")
    assert texts(page, "tbody a")[0] == "129.jsonl"
    assert page.locator("tbody tr").count() == 100
    page.click(".more")
    assert page.locator("tbody tr").count() == 130
    visit(page, "view=matrix&page=3")
    page.click("#page-Next")
    assert page.locator(".cell").count() == 10
    visit(page, "view=run&run=t128")
    assert "--run 128" in texts(page, ".timeline")[0]


def test_filters_narrow_and_stay_in_the_address(open_page):
    page = open_page(MIXED, "view=runs")
    page.select_option("#choose-agent", "two")
    assert texts(page, "tbody a") == ["1.jsonl", "2.jsonl"]
    page.locator("#filter-text").press_sequentially("pdf")
    page.reload()
    assert texts(page, "tbody a") == ["1.jsonl"]
    visit(page, "view=skills")
    page.click("#show-unjudged")
    assert texts(page, ".clamp") == ["shall do step 1", "shall do step 3"]


def test_the_keyboard_walks_rules_searches_and_switches_the_theme(open_page):
    page = open_page(MIXED, "view=skill&skill=pdf")
    for key in "jjjk":
        page.keyboard.press(key)
    assert texts(page, "aside h2 code") == ["r2"]
    page.keyboard.press("Escape")
    page.wait_for_selector("#close", state="detached")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.keyboard.press("d")
    dark = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert light != dark == page.evaluate(background)
    page.keyboard.type("/R4 --run 1")
    page.wait_for_selector("text=Search for “R4 --run 1”")
    assert texts(page, "main .entry code") == ["./pdf-r4 --run 1"]


def test_a_cases_expectations_are_shown_like_rules(open_page):
    case = Case(id="c", prompt="", require=("pdf",), expectations=("It is short", "It is kind"))
    page = open_page(analyse(with_expectations(results({"pdf": "f", "case": "c"}), case, "vu")))
    page.click("text=It is short")
    page.wait_for_selector("#close")
    assert texts(page, "a.line .text") == ["It is short", "It is kind"]


@pytest.mark.parametrize(
    ("found", "headline"),
    [
        (analysis(), "IncompleteNo rule was judged"),
        (analysis({"pdf": "uu"}), "Report onlyNo rule was judged"),
        (analysis({"pdf": "fu"}), "Report onlyNo violation in the 50% that was judged"),
        (
            analysis({"pdf": ""}, skills=[skill("pdf", 0, text="")], loads_only=True),
            "Report onlyOnly loading was looked at",
        ),
    ],
)
def test_thin_results_say_so_and_every_view_opens(open_page, found, headline):
    page = open_page(found)
    assert texts(page, "h1") == [headline]
    for view in ("skills", "runs", "matrix", "tables", "search&q=a", "skill&skill=pdf", "run&run=t0", "constructor"):
        visit(page, f"view={view}")
        assert not {"undefined", "NaN", "null"} & set(page.inner_text("main").split())


def test_every_skill_and_run_of_real_data_opens(open_page, shared):
    report = api.check(shared / "suites/poster/traces", skills=shared / "suites/poster/skills")
    page = open_page(report.analysis)
    for trace in report.results.traces:
        visit(page, f"view=run&run={trace.id}")
        assert page.locator(".step").count() == len(trace.timeline) > 0
    for figures in report.analysis.skills:
        visit(page, f"view=skill&skill={figures.skill.name}")
        assert page.locator("aside .entry").count() == len(figures.constraints)
