"""Extracted rules as an author would want to read them: once each, binding, and in natural words."""

import pytest

from skillcov.constraints.extraction import extract_constraints
from skillcov.skills import skill_from_body


def extract(text):
    return extract_constraints(skill_from_body("made-up", text))


def shalls(text):
    return [rule.shall for rule in extract(text)]


def code(*lines):
    return "```python\n" + "\n".join(lines) + "\n```\n\n"


@pytest.mark.parametrize(
    ("text", "shall"),
    [
        ("Avoid tabs; use four spaces instead.", "avoid tabs; use four spaces instead"),
        ("Never edit the log. Instead, append a new entry.", "never edit the log; append a new entry"),
        ("Name jobs with -nightly at the end.", "name jobs with -nightly at the end"),
        ("Never rebase a tag; this breaks the mirrors.", "never rebase a tag"),
        ("Stop unless you have a ticket.", "stop unless the agent has a ticket"),
        ('Print "if you are lost" at the top.', 'print "if you are lost" at the top'),
        ("## Rules\n\n- Public keys start with `pk_`", "ensure that public keys start with `pk_`"),
        ("## Mistakes to avoid\n\n- Not closing the socket", "close the socket"),
        ("## Mistakes to avoid\n\n- Forgetting to sign the tag", "sign the tag"),
        ("## When to escalate\n\n- Data loss\n- Legal threats", "escalate in these cases: Data loss; Legal threats"),
        ("| File | When to update |\n|-|-|\n| `log.md` | After each step |", "update `log.md` after each step"),
        ("On macOS, run:\n\n```bash\nbrew bundle\n```", "run `brew bundle` on macOS"),
        ("Consider an empty reply as a failure.", "consider an empty reply as a failure"),
        ("Write clear error messages.", "write clear error messages"),
    ],
)
def test_one_rule_in_natural_words(text, shall):
    assert shalls(text) == [shall]


@pytest.mark.parametrize(
    "text",
    [
        "Write clean, readable Rust code.",
        "Consider caching the index.",
        "Know how the pool shuts down.",
        "Be consistent across modules.",
        "Ensure that the page follows the rules above.",
        "## Asking for a chart\n\n```\nDraw the sales of last year\n```",
    ],
)
def test_advice_and_sample_requests_give_nothing(text):
    assert shalls(text) == []


def test_a_goal_counts_only_where_nothing_says_how():
    assert shalls("## Queues\n\n- Ensure proper logging") == ["ensure proper logging"]
    assert shalls("## Queues\n\n- Ensure proper logging\n- Log each job's id") == ["log each job's id"]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Run `make test` before running `git push`.", "running `git push`"),
        ("Run `make test` before you tag a release.", "tagging a release"),
        ("Run `make test` before continuing.", ""),
        ("Never push before running the tests.", ""),
        ("Push only after running the tests.", ""),
        ("- **Switch Statements:**\n  - Add a default case", "dealing with switch statements"),
        ("## Threads vs Processes\n\nMeasure the load.", "choosing between threads and processes"),
        ("## Logging Conventions\n\nLog the id.", "dealing with logging"),
        ("## Release Calendar\n\nAdd the date.", "dealing with the release calendar"),
        ("## Where Logs Go\n\nAdd the date.", ""),
        ("## Parse Once\n\nKeep the tree.", ""),
        ("## Troubleshooting\n\n### Blank Pages\n\nReload the font.", 'the problem is "blank pages"'),
        ("## Layout\n\n- Links: Keep them relative. Check each target.", "dealing with links"),
    ],
)
def test_conditions(text, when):
    assert extract(text)[-1].when == when


def test_a_call_that_the_right_example_makes_too_is_not_forbidden():
    text = code("# Bad: reading without an encoding", "load(path)", "", "# Good", 'load(path, encoding="utf-8")')
    assert shalls(text) == ['use `load(path, encoding="utf-8")`, instead of reading without an encoding']


def test_examples_that_differ_only_in_shape_join_the_rule_that_they_illustrate():
    wrong = code("if ready(job):", "    start(job)", "else:", "    raise Busy")
    right = code("if not ready(job):", "    raise Busy", "start(job)")
    [rule] = extract(f"Never use `else` here.\n\n**Bad: don't do this:**\n\n{wrong}**Good:**\n\n{right}")
    assert (rule.shall, len(rule.spans)) == ("never use `else` here", 3)


def test_an_example_of_stated_rules_adds_no_obligation():
    rules = "## Jobs\n\n- Name each job\n- Set a timeout\n- Log the result\n\n"
    assert shalls(f"{rules}### Example\n\n{code('Job(title=pick(3))')}") == shalls(rules)


def test_a_summary_adds_its_lines_to_the_rules_that_it_restates():
    text = "Never store tokens directly in the repository.\n\n## Summary\n\n- Never store tokens in the repository"
    assert [rule.spans for rule in extract(text)] == [((1, 1), (5, 5))]


@pytest.mark.parametrize(
    "text",
    [
        "Run the unit tests.\n\n## Checklist\n\n- Run the browser tests",
        "Never push tags without a review.\n\n## Summary\n\n- Never push tags",
        "## Tables\n\nUse lower case.\n\n## Columns\n\nUse lower case.",
        "Avoid tabs. Use short names.",
    ],
)
def test_rules_that_differ_stay_apart(text):
    assert len(extract(text)) == 2


def test_a_heading_that_starts_like_cons_is_no_background():
    assert len(extract("## Style\n\n### Constants\n\n- Upper case with underscores")) == 1


def test_what_follows_a_list_of_mistakes_is_not_negated():
    assert shalls("## Anti-patterns\n\n- Skip the review\n\nAsk a colleague.")[-1] == "ask a colleague"
