"""What is not known, or not gated, is worded so in each report."""

import pytest
from made_up import MadeUp
from project import BAD, GOOD, command, idle, publishing

import skillcov
from skillcov.analysis.comparison import compare
from skillcov.reports import markdown, words
from skillcov.reports.html.data import page_data
from skillcov.reports.terminal_text import Screen, columns


def texts(report):
    return report.text(), markdown.render(report.analysis), str(page_data(report.analysis)[0])


def test_a_crashed_run_is_not_said_to_have_loaded_nothing(project):
    project.add(idle().finish())
    project.add(idle("And the date?").crash())
    report = project.check()
    for text in texts(report):
        assert "1 run loaded nothing" in text
        assert "1 run may have loaded a skill unseen" in text
    assert str(words.funnel(report.analysis)["Runs that loaded a skill"]) == "0–50%"


def test_a_pass_names_the_violations_that_no_gate_looked_at(project):
    project.add(publishing(*BAD).finish())
    assert all("No gate looked at 2 violations" in text for text in texts(project.check(require="publish")))
    assert not any("No gate looked" in text for text in texts(project.check(max_violations=2, min_judged=50)))


def test_a_trigger_rate_of_crashed_runs_is_a_range(project):
    for _ in range(2):
        project.add(idle().crash())
    cases = project.write("cases.json", '[{"query": "What time is it?", "should_trigger": false}]')
    assert "triggered in 0 to 2 of 2 runs" in project.check(cases=cases).text()


@pytest.mark.parametrize(("end", "status", "kind"), [(MadeUp.finish, 1, "scenario"), (MadeUp.crash, 3, "evidence")])
def test_never_loaded_has_to_be_proven(project, end, status, kind):
    project.add(end(idle()))
    report = project.check(min_coverage=50)
    assert report.status == status
    assert {gap.kind for gap in skillcov.gaps(report).gaps} == {kind}
    assert f"{kind.capitalize()} gaps: 3" in skillcov.gaps(report).text()


@pytest.mark.parametrize(("end", "shown"), [(MadeUp.finish, "0%"), (MadeUp.crash, "0–100%")])
def test_coverage_is_unknown_when_every_run_crashed_before_a_load(project, end, shown):
    project.add(end(idle()))
    report = project.check()
    assert f"Skill coverage {shown}," in report.text()
    assert ("never loaded" in report.text()) == (shown == "0%")
    assert f"| **{shown}** |" in markdown.render(report.analysis)
    page = page_data(report.analysis)[0]
    by_skill = page["breakdown"]["tables"]["skill"][0]["coverage"]
    shares = page["figures"]["Skill coverage"], page["skills"][0]["coverage"], page["growth"][-1], by_skill
    assert {share["text"] for share in shares} == {shown}


def test_diff_does_not_pass_over_a_crashed_run(project):
    project.add(publishing(*GOOD).finish())
    before = project.check().analysis
    project.add(idle().crash())
    assert compare(before, project.check().analysis, max_regressions=0).decision.status == 3


def test_a_skill_without_text_does_not_have_zero_rules(project):
    project.add(MadeUp().user("Go.").call("Skill", {"skill": "other"}, "Launching skill: other").finish())
    assert "| `other` | 1 | ? |" in markdown.render(project.check().analysis)


def test_strengthen_gives_no_all_clear_on_a_missing_file(project):
    result = command("strengthen", "missing.json")
    assert result.exit_code == 3
    assert "Nothing to change" not in result.output


def test_saved_verdicts_are_not_passed_off_as_judged_again(project):
    project.add(publishing(*BAD).finish())
    project.check().write(json="saved.json")
    assert "not judged again" in command("gaps", "saved.json", "--judge", "openai:any").output


def test_a_fraction_is_no_percentage_unless_it_has_the_sign(project):
    project.add(publishing(*GOOD).finish())
    with pytest.raises(skillcov.UsageError, match="write 80 for 80%"):
        project.check(min_coverage=0.8)
    assert command("check", "runs", "--min-coverage", "0.8%").exit_code == 0


def test_the_projects_own_paths_are_short(project):
    project.add(publishing(*BAD).finish())
    assert str(project.root) not in command("check", "runs").output


def test_wide_characters_keep_a_table_aligned():
    screen = Screen(full=True)
    screen.table(("Skill", "Runs"), [("发布", "1"), ("a", "2")])
    assert columns(screen.lines[-1]) == columns(screen.lines[-2]) == len(screen.lines[-2]) + 2


def test_a_summary_of_loads_says_that_no_rule_was_judged(project):
    project.add(publishing(*BAD).finish())
    text = markdown.render(skillcov.check_loads("runs").analysis)
    assert "no rule was judged" in text
    assert "| `publish` | 1 |" in text
