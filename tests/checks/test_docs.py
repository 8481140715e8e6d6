import re
from pathlib import Path

import pytest
from checks.judged import verdict
from ruamel.yaml import YAML

PAGE = (Path(__file__).parents[2] / "docs" / "checks.md").read_text("utf-8")


@pytest.mark.parametrize("example", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
def test_each_example_gives_the_verdicts_that_it_shows(example):
    check = YAML(typ="safe").load(example)["check"]
    runs = dict(re.findall(r"^# (.*) -> (\w+)$", example, re.MULTILINE))
    assert runs
    assert {command: verdict(check, command) for command in runs} == runs
