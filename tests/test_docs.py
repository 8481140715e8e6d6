import re

import pytest
from manual import ROOT, blocks
from project import GOOD, command, publishing

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_problem_code_is_explained():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    codes = set(re.findall(r'(?:\bcode=|\b(?:problem|unread)\([^"()]*)"([a-z]+(?:-[a-z]+)+)"', source))
    assert "internal-error" in codes
    assert codes <= set(re.findall(r"`([a-z-]+)`", (ROOT / "docs/messages.md").read_text("utf-8")))


def test_the_python_api_page(project):
    project.add(publishing(*GOOD).finish())
    exec(blocks("docs/python-api.md", "python")[0], {})
    assert (project.root / "report.html").exists()


def test_the_settings_example(project):
    project.add(publishing(*GOOD).finish())
    project.write("skillcov.toml", blocks("docs/commands.md", "toml")[0])
    assert "PASSED" in command("check").output
    assert (project.root / "build/skillcov.html").exists()


def test_the_readme_shows_the_examples_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    output = command("check", "examples/runs", "--skills", "examples/skills", "--cases", "examples/cases.json").output
    assert set(blocks("README.md", "text")[0].splitlines()) - {"…"} <= set(output.splitlines())
