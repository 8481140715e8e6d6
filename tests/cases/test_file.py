import json

import pytest

from skillcov import UsageError
from skillcov.cases import read_cases
from skillcov.model.case import Case


def read(tmp_path, data, skills=("pdf",), name="cases.json"):
    path = tmp_path / name
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data, indent=1).encode())
    return read_cases(path, skills)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (
            {"skill_name": "docx", "evals": [{"id": 4, "prompt": "P", "files": ["a.txt"], "expectations": ["E"]}]},
            Case(id="4", prompt="P", require=("docx",), files=("a.txt",), expectations=("E",)),
        ),
        (
            {"evals": [{"id": 0, "prompt": "P", "expected_output": "O", "assertions": [{"text": "E"}]}]},
            Case(id="0", prompt="P", require=("pdf",), expectations=("E",)),
        ),
        ([{"query": "Q", "should_trigger": True}], Case(id="1", prompt="Q", require=("pdf",), trigger=True)),
        ([{"query": "Q", "should_trigger": "false"}], Case(id="1", prompt="Q", forbid=("pdf",), trigger=True)),
        ({"evals": [{"prompt": "P", "expected_skill": None}]}, Case(id="1", prompt="P", expect_none=True)),
        (
            [{"prompt": "P", "expected_skill": "a", "acceptable_skills": ["b"], "expected_script": "x.py"}],
            Case(id="1", prompt="P", require=("a",), acceptable=("b",), expectations=("run `x.py`",)),
        ),
        (
            {"cases": [{"id": "c", "question": "Q", "expected_behavior": ["E"], "expected_skill": "a"}]},
            Case(id="c", prompt="Q", require=("a",), expectations=("E",)),
        ),
    ],
)
def test_known_shapes(tmp_path, data, expected):
    assert read(tmp_path, data) == (expected,)


def test_a_file_saved_on_windows_and_json_lines(tmp_path):
    data = '{"prompt": "é"}\r\n\r\n{"prompt": "b"}\r\n'.encode("utf-8-sig")
    assert [case.prompt for case in read(tmp_path, data, name="cases.JSONL")] == ["é", "b"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"tests": [{"prompt": "P"}]}, "no cases file of a known shape"),
        ({"evals": []}, "holds no case"),
        ([{"prompt": "P"}, {"prompt": 3}], r"cases.json:6: case 2: Expected `str`"),
        ([{"input": "P"}], "has no `prompt`"),
        ([{"query": "Q"}], "needs `should_trigger`"),
        ([{"id": 1, "prompt": "P"}, {"id": "1", "prompt": "Q"}], "used twice"),
        (b'[\n{"prompt": "P"},\n]', "cases.json:[23]: this is not JSON"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_an_error_and_never_zero_cases(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, data)


def test_a_trigger_set_needs_exactly_one_skill(tmp_path):
    with pytest.raises(UsageError, match="exactly one"):
        read(tmp_path, [{"query": "Q", "should_trigger": True}], skills=("a", "b"))
