import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.checks import LANGUAGE, InvalidCheck, check_schema, describe, parse_check
from skillcov.checks.language import COMBINATORS, FILTERS, ORDERS, SUBJECTS

KEYS = [*SUBJECTS, *COMBINATORS, *ORDERS, *FILTERS, "when", "never", "first", "then", "rules"]


@pytest.mark.parametrize(
    ("data", "path", "words"),
    [
        ({}, (), "has none"),
        ({"rnu": "make"}, ("rnu",), "did you mean `run`"),
        ({"run": 3}, ("run",), "`run`: expected"),
        ({"run": "make", "write": "a"}, ("write",), "under `all` or `any`"),
        ({"run": "make | tee log"}, ("run",), "one command"),
        ({"run": "make", "never": "rm"}, ("never",), "two constraints"),
        ({"first": "make"}, ("first",), "needs a `when`"),
        ({"any": ["make", {"reply": "any", "matching": "(?<=a)b"}]}, ("any", 1, "matching"), "no usable pattern"),
        ({"rules": [{"if": "make", "verdict": "passed"}]}, ("rules", 0, "verdict"), "passed"),
        (
            {"rules": [{"if": {"run": "make", "part": "body"}, "verdict": "followed"}]},
            ("rules", 0, "if", "part"),
            "`part`",
        ),
        ({"never": {"run": "make", "in": "*.py"}}, ("never", "in"), "applies only to"),
        ({"run": "make", "above": 2}, ("above",), "needs `matching`"),
    ],
)
def test_a_fault_is_explained_with_its_path(data, path, words):
    with pytest.raises(InvalidCheck, match=re.escape(words)) as caught:
        parse_check(data)
    assert caught.value.path == path


def test_deep_or_circular_data_is_refused():
    data = {}
    data["none"] = data
    with pytest.raises(InvalidCheck, match="nested at most"):
        parse_check(data)


@given(
    st.recursive(
        st.one_of(st.text(max_size=6), st.integers(), st.booleans(), st.sampled_from(["git tag", "any", "line"])),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    )
)
def test_any_data_is_described_or_refused(data):
    try:
        parse_check(data)
    except InvalidCheck:
        return
    assert describe(data).endswith(".")


def test_a_check_is_described_in_a_sentence():
    data = {"when": "git tag", "first": {"run": "verify.py", "ok": True}}
    assert (
        describe(data) == "When the agent ran `git tag`, the rule is followed if it ran `verify.py` successfully first."
    )


@pytest.mark.parametrize("key", KEYS)
def test_the_schema_and_the_guide_know_every_key(key):
    key = "in" if key == "within" else key
    assert f'"{key}"' in json.dumps(check_schema())
    assert re.search(rf"\b{key}\b", LANGUAGE)
