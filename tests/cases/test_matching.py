import pytest
from made_up import MadeUp

from skillcov.cases import CaseMatcher
from skillcov.model.case import Case
from skillcov.model.trace import Run

CASES = [
    Case(id="1", prompt="Merge the two reports into one."),
    Case(id="2", prompt="Merge the two reports into one. Then sign it."),
    Case(id="short", prompt="Go"),
    Case(id="twin-a", prompt="Same"),
    Case(id="twin-b", prompt="Same"),
]


@pytest.mark.parametrize(
    ("request_text", "changes", "expected"),
    [
        (" merge the two\nreports into one.", {}, "1"),
        ("Task: Merge the two reports into one. Then sign it. Be brief.", {}, "2"),
        ("Go and look", {}, None),
        ("Same", {}, None),
        ("Same", {"run": Run(case="twin-b")}, "twin-b"),
        ("Same", {"path": "runs/twin-a.jsonl"}, "twin-a"),
        ("Go", {"run": Run(case="1")}, "short"),
        ("", {"path": "iteration-1/eval-2/transcript.jsonl"}, "2"),
        ("Something else", {"path": "runs/1.jsonl"}, None),
        ("Something else", {"run": Run(task="short")}, "short"),
    ],
)
def test_which_case_a_trace_belongs_to(request_text, changes, expected):
    run = MadeUp().user(request_text) if request_text else MadeUp()
    case = CaseMatcher(CASES).match(run.shell("ls").finish().trace(**changes))
    assert (case and case.id) == expected
