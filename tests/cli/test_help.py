import pytest
from project import command


@pytest.mark.parametrize("group", [(), ("audit",)])
def test_no_summary_is_cut_off_at_80_columns(group, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in command(*group, "--help").output.partition("Commands:")[2]


def test_options_stand_under_titles(project):
    text = command("check", "--help").output
    order = ["Input:", "--skills", "\nGates", "  --require NAME", "\nReports", "--junit", "Model judge:", "--judge-url"]
    assert sorted(order, key=text.index) == order
    assert "x>=" not in text


def test_a_misspelt_command_gets_a_suggestion():
    assert "Did you mean `check`?" in command("chek").output


@pytest.mark.parametrize("option", [["--judge-estimate"], ["--judge-url", "http://127.0.0.1:1"]])
def test_a_judges_option_without_a_judge_is_wrong_usage(project, option):
    assert "needs --judge" in command("check", "runs", *option).output
