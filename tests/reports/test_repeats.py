"""Repeats and the baseline read the same in the terminal, in Markdown and on the page."""

import click
import pytest
from made_up_results import analysis, results, with_expectations
from msgspec.structs import replace

from skillcov.analysis import analyse
from skillcov.model.case import Case
from skillcov.reports import markdown, terminal

CASE = Case(id="@team <b>", prompt="Do it.", require=("pdf",), expectations=("Say hello.",))
SHOWN = (
    "2 of 2",
    "34–100%",
    "pass^1 over 1 case: 100% load as expected; 50% also break no rule.",
    "pass^2 over 1 case: 100% load as expected; 0% also break no rule.",
    "violated in 1 of 2; case @team <b>",
    "Say hello.",
    "1 run without the skill",
    "Followed more with the skill",
    "2 of 2 with, 0 of 1 without; may be chance",
    "Kept anyway",
    "Not compared",
)


@pytest.fixture
def repeated():
    runs = ({"pdf": "ffff"}, {"pdf": "fvff"}, {"pdf": "vvfu", "baseline": True})
    found = with_expectations(results(*({**run, "case": CASE.id} for run in runs)), CASE, "f")
    broken = replace(found.verdicts[-1], trace="t1", verdict="violated")
    without = replace(found.traces[2], loads=())
    return analyse(replace(found, traces=(*found.traces[:2], without), verdicts=(*found.verdicts, broken)))


@pytest.mark.parametrize("render", [terminal.render, markdown.render])
def test_the_text_reports_show_each_figure(repeated, render):
    text = click.unstyle(render(repeated))
    assert [words for words in SHOWN if words not in text] == []
    assert "pass^" not in render(analysis({"pdf": "f"}))


def test_a_case_id_mentions_nobody_in_markdown(repeated):
    assert "@" not in "".join(markdown.render(repeated).split("`")[::2])


def test_the_page_shows_each_figure_and_leads_to_the_rule(repeated, open_page):
    page = open_page(repeated)
    text = page.locator("main").text_content()
    assert [words for words in SHOWN if words not in text] == []
    page.locator(".card", has_text="Flaky rules").get_by_text("do step 2").click()
    page.wait_for_selector("#close")
    assert "do step 2" in page.locator("aside dl").first.text_content()
