"""`skillcov diff`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_results import analysis, results, skill, with_expectations
from msgspec.structs import replace
from project import command

from skillcov.analysis import analyse
from skillcov.analysis.comparison import compare
from skillcov.model.case import Case
from skillcov.model.trace import Problem
from skillcov.reports import results_file

UNREAD = (Problem(code="x", file="lost.jsonl", message="cannot be read", unread=True),)


def one_rule(letters):
    """A run for each letter, beside a rule that is always followed."""
    return analysis(*({"pdf": f"{letter}f"} for letter in letters))


def gated(before, after):
    return compare(before, after, max_regressions=0)


@pytest.mark.parametrize(
    ("before", "after", "changes", "status"),
    [
        ("f", "f", "", 0),
        ("u", "u", "", 0),
        ("f", "v", "newly_violated", 1),
        ("t", "v", "newly_violated gained", 1),
        ("fffu", "vvff", "newly_violated", 1),
        ("fu", "fv", "perhaps_newly_violated", 3),
        ("u", "v", "perhaps_newly_violated newly_judged", 3),
        ("v", "v", "still_violated", 0),
        ("v" + "f" * 19, "v" * 20, "violated_more", 1),
        ("v", "f", "fixed", 0),
        ("v", "u", "not_shown_fixed became_unjudged", 3),
        ("vf", "uf", "not_shown_fixed less_judged", 3),
        ("v", "t", "not_shown_fixed lost", 1),
        ("f", "t", "lost", 1),
        ("f", "e", "lost", 1),
        ("f", "u", "became_unjudged", 3),
        ("t", "u", "less_judged", 3),
        ("t", "f", "gained", 0),
        ("u", "f", "newly_judged", 0),
    ],
)
def test_what_became_of_a_rule(before, after, changes, status):
    found = gated(one_rule(before), one_rule(after))
    assert (" ".join(found.rules[0].changes), found.decision.status) == (changes, status)


@given(st.text("fvteu", min_size=1, max_size=5), st.text("fvteu", min_size=1, max_size=5), st.integers(0, 4))
def test_leaving_a_verdict_unjudged_makes_no_fix(before, after, position):
    position %= len(after)
    thinner = after[:position] + "u" + after[position + 1 :]
    assert "fixed" not in gated(one_rule(before), one_rule(thinner)).rules[0].changes
    if "u" not in before and "e" not in before and "v" not in before:
        assert gated(one_rule(before), one_rule(thinner)).decision.status != 0
    assert gated(one_rule(before), one_rule(before)).decision.status == 0


def test_dropping_the_task_that_broke_a_rule_is_no_fix():
    before = analysis({"task": "hard", "pdf": "v"}, {"task": "easy", "pdf": "f"})
    assert gated(before, analysis({"task": "easy", "pdf": "f"})).rules[0].changes == ("not_shown_fixed",)


def test_rules_match_by_id_and_then_by_text():
    a, b, c = skill("pdf", 3).constraints
    rules = (replace(b, id="moved", shall="Do  step 2"), replace(a, shall="reworded"), replace(c, id="n", shall="new"))
    found = gated(analysis({"pdf": "fvf"}), analysis({"pdf": "fft"}, skills=[skill("pdf", 3, constraints=rules)]))
    pairs = [(*(side and side.constraint.id for side in (r.before, r.after)), r.changes) for r in found.rules]
    assert pairs == [("r2", "moved", ("fixed",)), ("r1", "r1", ()), (None, "n", ("added",)), ("r3", None, ("removed",))]
    assert found.decision.status == 0


def test_versions_in_differently_named_folders_match_by_their_declared_name():
    old, new = (analysis({v: x}, skills=[skill(v, 1, aliases=("pdf",))]) for v, x in (("v1", "f"), ("v2", "v")))
    assert [rule.changes for rule in gated(old, new).rules] == [("newly_violated",)]


def test_a_skill_that_stopped_loading_is_lost_and_one_without_text_is_unjudged():
    before = analysis({"pdf": "f", "other": "f"}, skills=[skill("pdf", 1, path="")])
    assert gated(before, analysis({"other": "f"})).decision.status == 1
    assert gated(before, analysis({"other": "f"}, problems=UNREAD)).decision.status == 3
    textless = analysis({"pdf": "", "other": "f"}, skills=[skill("pdf", 0, path="", text="")])
    assert gated(before, textless).rules[0].changes == ("became_unjudged",)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (analysis({"pdf": "f"}), analysis(skills=[skill("pdf", 1)])),
        (analysis({"pdf": "u"}), analysis({"pdf": "u"})),
        (analysis({"pdf": "f"}), analysis({"other": "f"})),
        (analysis({"pdf": "f"}), analysis({"pdf": "f"}, problems=UNREAD)),
        (analysis({"pdf": "f"}), analysis({"pdf": ""}, loads_only=True)),
    ],
)
def test_nothing_to_compare_is_incomplete(before, after):
    assert gated(before, after).decision.status == 3


def test_a_cases_expectations_are_compared_too():
    case = Case(id="c", prompt="", require=("pdf",), expectations=("It is short",))
    old, new = (analyse(with_expectations(results({"pdf": "f", "case": "c"}), case, x)) for x in "fv")
    assert [rule.skill for rule in gated(old, new).having("newly_violated")] == ["case c"]


def test_pairing_shows_a_small_steady_gain_that_unpaired_runs_cannot():
    def side(gain, key):
        covered = (n % 8 * 2 + gain + gain * (n % 2) for n in range(24))
        return analysis(*({"pdf": ("f" * k).ljust(20, "t"), **key(n)} for n, k in enumerate(covered)))

    paired, unpaired = (compare(side(0, k), side(1, k)) for k in (lambda n: {"task": str(n)}, lambda n: {}))
    assert (paired.pairing.by, unpaired.pairing.by) == ("task", "")
    with_pairs, without = paired.shifts[1], unpaired.shifts[1]
    assert with_pairs.points == without.points == (7.5, 7.5)
    assert (with_pairs.paired, without.paired) == (True, False)
    assert without.interval.low < 0 < with_pairs.interval.low < 7.5 < with_pairs.interval.high


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, letters in {"good": "ffu", "bad": "vfu", "blind": "ufu"}.items():
        (tmp_path / name).write_bytes(results_file.render(analysis({"pdf": letters})))
    (tmp_path / "future").write_text('{"format": 99}')
    return lambda line: command("diff", *line.split())


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("good bad", 0, "Report only"),
        ("good bad", 0, "The runs are unpaired"),
        ("good bad --max-regressions 0", 1, "runs/0.jsonl:11: why v"),
        ("good bad --max-regressions 1", 0, "PASSED"),
        ("bad good --max-regressions 0", 0, "1 had undecided runs"),
        ("bad good --max-regressions 0 --min-judged 90", 3, "66% of pairs judged"),
        ("bad blind --max-regressions 0", 3, "not shown to be fixed"),
        ("good future", 2, "format 99"),
        ("good absent", 2, "cannot be read"),
    ],
)
def test_the_command(diff, line, status, words):
    result = diff(line)
    assert result.exit_code == status
    assert words in result.output


def test_the_command_writes_its_files_whatever_the_status(diff, tmp_path):
    result = diff("good bad --max-regressions 0 --json - --markdown out.md")
    data = json.loads(result.stdout)
    assert (data["status"], data["rules"][0]["changes"]) == (1, ["newly_violated"])
    assert "### Newly violated (1)" in (tmp_path / "out.md").read_text("utf-8")


def test_one_shared_task_among_many_pairs_nothing():
    before, after = (analysis(*({"task": task, "pdf": "f"} for task in tasks)) for tasks in ("abcd", "defg"))
    assert compare(before, after).pairing.by == ""


@pytest.mark.parametrize("letters", ["ff", "tf"])
def test_a_cut_record_proves_neither_a_pass_nor_a_loss(letters):
    after = results({"pdf": letters})
    after = replace(after, traces=(replace(after.traces[0], ending="cut"),))
    assert gated(analysis({"pdf": "ff"}), analyse(after)).decision.status == 3
