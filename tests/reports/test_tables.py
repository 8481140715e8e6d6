"""The benchmark tables, their intervals and the coverage curve."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_results import analysis, skill

from skillcov.analysis import Share
from skillcov.analysis.breakdown import breakdown
from skillcov.analysis.growth import growth
from skillcov.analysis.intervals import bootstrap, bootstrap_change, wilson

LETTERS = st.text("fvteu", min_size=4, max_size=4)
RUNS = st.lists(st.fixed_dictionaries({}, optional={"a": LETTERS, "b": LETTERS, "task": st.sampled_from("xyz")}))


def rows(found, by):
    return {row.label: row for table in breakdown(found).tables if table.by == by for row in table.rows}


def test_wilson():
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert (wilson(0, 0), wilson(0, 7)[0], wilson(7, 7)[1]) == ((0, 1), 0, 1)


@pytest.mark.parametrize("count", [100, 20_000])
def test_the_bootstrap_agrees_with_the_closed_form_below_and_above_the_grouping(count):
    shares = [Share(int(n % 10 < 3), int(n % 10 < 3), 1) for n in range(count)]
    low, high = (100 * end for end in wilson(3 * count // 10, count))
    found = bootstrap(shares, "runs")
    assert (found.low, found.high) == pytest.approx((low, high), abs=(high - low) / 8)
    random.Random(1).shuffle(shares)
    assert bootstrap(shares, "runs") == found


def test_about_95_in_100_intervals_hold_the_truth():
    chance = random.Random(2)
    samples = ([Share(k := chance.randint(0, 10), k, 10) for _ in range(40)] for _ in range(300))
    assert 273 <= sum((found := bootstrap(sample, "runs")).low <= 50 <= found.high for sample in samples) <= 294


def test_few_or_identical_units_claim_no_certainty():
    assert bootstrap([Share(1, 1, 2)] * 4, "runs") is None
    assert bootstrap([Share(1, 1, 1)] * 6, "runs").low == pytest.approx(100 * wilson(6, 6)[0])
    same = bootstrap_change([(Share(1, 1, 2), Share(1, 1, 2))] * 6, "tasks")
    assert same.low < -30 and same.high > 30


def test_an_agent_is_held_to_the_skills_that_others_loaded_on_its_tasks():
    found = analysis(
        {"agent": "eager", "model": "m", "task": "x", "a": "fu", "b": "ft", "succeeded": False},
        {"agent": "lazy", "task": "x", "a": "ff", "succeeded": True},
        {"agent": "idle", "task": "x"},
        {"agent": "elsewhere", "b": "ff"},
        {"agent": "stranger"},
    )
    coverage = {label: str(row.coverage.share) for label, row in rows(found, "agent and model").items()}
    assert coverage == {"eager / m": "50–75%", "lazy": "50%", "idle": "0%", "elsewhere": "100%", "stranger": "n/a"}
    outcomes = {label: (row.runs, str(row.pair_coverage.share)) for label, row in rows(found, "outcome").items()}
    assert outcomes == {"failed": (1, "50–75%"), "succeeded": (1, "100%"), "(not recorded)": (3, "100%")}


def test_repeats_of_a_task_do_not_narrow_the_interval():
    tasks = [{"task": str(n), "a": "ff" if n % 2 else "tt"} for n in range(8)]
    once, often = (rows(analysis(*tasks * times), "skill")["a"].pair_coverage.interval for times in (1, 20))
    assert (often.low, often.high, often.unit) == (once.low, once.high, "tasks")


def test_a_skill_with_an_open_range_is_surely_in_no_band():
    found = analysis({"sure": "fffff", "open": "fuutt"}, skills=[skill("idle", 3), skill("bare", 0)])
    bands = [(band.skills.share.sure, band.skills.share.possible) for band in breakdown(found).bands]
    assert bands == [(1, 1), (0, 1), (0, 1), (0, 1), (1, 1), (1, 1)]


@given(RUNS)
def test_tables_and_curve_add_up_to_the_headline(runs):
    found = analysis(*runs)
    for table in breakdown(found).tables:
        assert sum((row.pair_coverage.share for row in table.rows), Share(0, 0, 0)) == found.pair_coverage
        for estimate in (e for row in table.rows for e in (row.coverage, row.pair_coverage) if e.interval):
            assert estimate.interval.low - 1e-6 <= estimate.share.low
            assert estimate.share.high <= estimate.interval.high + 1e-6
    assert [row.coverage.share for row in rows(found, "skill").values()] == [s.coverage for s in found.skills]
    assert growth(found)[-1] == (len(runs), found.coverage)


def test_the_curve_takes_runs_oldest_first():
    found = analysis({"a": "ff", "started": "2026-03"}, {"a": "fu", "started": "2026-01"}, {"started": "2026-02"})
    assert growth(found) == [(0, Share(0, 0, 2)), (1, Share(1, 2, 2)), (3, Share(2, 2, 2))]
