import pytest
from project import command

from skillcov.skills import find_skills


class Folder:
    """A skill named `notes` on disk."""

    def __init__(self, path):
        self.path = path
        self.reviewed = path / "evals/constraints.yaml"

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def replace(self, name, old, new):
        text = (self.path / name).read_text("utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    @property
    def skill(self):
        return find_skills([self.path])[0]

    def run(self, *words):
        return command(*words, self.path)


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Folder(tmp_path / "notes")
    folder.write(
        "SKILL.md",
        "---\nname: notes\ndescription: Writes release notes.\n---\n## Rules\n\n"
        "- Run `make lint` before tagging.\n- Never run `git push --force`.\n- Wrap the notes at 80 columns\n",
    )
    return folder
