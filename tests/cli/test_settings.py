import pytest
from project import BAD, command, publishing

SETTINGS = 'traces = "runs"\nskills = ["skills"]\nmin-following = "fully"\n'


@pytest.fixture(autouse=True)
def bad_run(project):
    project.add(publishing(*BAD).finish())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("skillcov.toml", SETTINGS),
        ("skillcov.toml", "\ufeff" + SETTINGS.replace("\n", "\r\n").replace("min-following", "Min_Following")),
        ("skillcov.toml", "[tool.skillcov]\n" + SETTINGS),
        ("pyproject.toml", '[project]\nname = "x"\n[tool.skillcov]\n' + SETTINGS),
    ],
)
def test_settings_hold_from_any_folder_of_the_project(project, monkeypatch, name, text):
    project.write(name, text)
    monkeypatch.chdir(project.skills)
    assert command("check").exit_code == 1
    assert command("check", "--min-following", "minimally").exit_code == 0
    assert command("loads").exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nmin-coverge = 80", "skillcov.toml:2: there is no setting `min-coverge`. Did you mean `min-coverage`?"),
        ("min-coverage = 180", "skillcov.toml:1: `min-coverage`"),
        ("max-missed = true", "skillcov.toml:1: `max-missed`"),
        ("cases = ['a', 'b']", "give a text or a number"),
        ("min-coverage = 1\nmin_coverage = 2", "set twice"),
        ("judge-url = 'http://127.0.0.1:1'", "Give --judge-url on the command line"),
        ("require = pdf", "line 1"),
    ],
)
def test_a_bad_setting_is_named(project, text, message):
    project.write("skillcov.toml", text)
    result = command("check", "runs")
    assert result.exit_code == 2
    assert message in result.stderr
