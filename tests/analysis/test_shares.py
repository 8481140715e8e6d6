import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.analysis import Share, Tally


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (Share(0, 0, 0), "n/a"),
        (Share(0, 0, 5), "0%"),
        (Share(1, 1, 2), "50%"),
        (Share(1, 3, 4), "25–75%"),
        (Share(9999, 9999, 10000), "99%"),
        (Share(1, 1, 1000), "0.1%"),
        (Share(500, 501, 1000), "50.0–50.1%"),
        (Share(0, 4, 4), "0–100%"),
    ],
)
def test_how_a_share_is_shown(share, text):
    assert str(share) == text


@given(st.lists(st.integers(0, 10**6), min_size=3, max_size=3).map(sorted))
def test_rounding_never_overstates_and_never_hides_a_range(counts):
    share = Share(*counts)
    if share.total:
        ends = [float(end) for end in str(share).rstrip("%").split("–")]
        assert ends[0] <= share.low + 1e-9
        assert (ends[-1] == 100) == (share.possible == share.total)
        assert (len(ends) == 2) == (share.sure != share.possible)


@pytest.mark.parametrize(
    ("share", "percent", "state"),
    [
        (Share(7, 7, 100), 7, "held"),
        (Share(667, 667, 1000), 66.7, "held"),
        (Share(2, 2, 3), 66.7, "failed"),
        (Share(1, 3, 4), 50, "incomplete"),
        (Share(0, 0, 0), 0, "incomplete"),
    ],
)
def test_a_threshold_holds_only_at_the_bad_end(share, percent, state):
    assert share.at_least(percent) == state


@pytest.mark.parametrize(
    ("tally", "rating"),
    [
        (Tally(followed=4, not_triggered=9), "Fully Followed"),
        (Tally(followed=3, violated=1), "Mostly Followed"),
        (Tally(followed=2, violated=2), "Partially Followed"),
        (Tally(followed=1, violated=3), "Minimally Followed"),
        (Tally(followed=1, violated=4), "Not Followed"),
        (Tally(followed=2, unjudged=2), "Partially to Fully Followed"),
        (Tally(followed=2, no_evidence=2), "Partially to Fully Followed"),
        (Tally(not_triggered=3, unjudged=3), "None"),
    ],
)
def test_the_five_levels(tally, rating):
    assert str(tally.rating) == rating


def test_an_evidence_gap_is_neither_covered_nor_judged():
    tally = Tally(followed=1, not_triggered=1, no_evidence=1, unjudged=1)
    assert (tally.pair_coverage, tally.judged) == (Share(1, 2, 4), Share(2, 2, 4))
