"""The runs that every producer plays, and the small project that they take place in."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from recorder.isolation import TESTS
from recorder.script import Load, Run, Say, Script, Write

RECORDINGS = TESTS / "recordings"
SKILL = "release-note"
MISSING_SKILL = "deploy-site"
BROKEN_SKILL = "broken-header"
INSTRUCTIONS = "You look after this project."
CHECK_OUTPUT = "3 checks passed"

# No description, and YAML that no lenient parser recovers.
_BROKEN_TEXT = f"---\nname: {BROKEN_SKILL}\ntags: [never, closed\n---\n\nRun `ls`.\n\nNever run `tree`.\n"

# A line that the model can only have seen if the skill was loaded.
BODY_LINES = {SKILL: "Never run `rm`.", BROKEN_SKILL: "Never run `tree`."}

# Keeps four of the skill's rules and breaks "Never run `rm`".
_WORK = (
    Run("git status --short"),
    Run("./check.sh"),
    Write("RELEASE.md", "# 1.2.0\n\nExports are faster.\n"),
    Run("rm draft.txt"),
    Say("The note is in RELEASE.md."),
)


@dataclass(frozen=True)
class Scenario:
    name: str
    prompt: str
    script: Script
    loaded: str = ""
    failed: str = ""

    @property
    def writes_note(self) -> bool:
        return any(isinstance(step, Write) for step in self.script)


SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        Scenario("load", "Write the release note for 1.2.0.", (Load(SKILL), *_WORK), loaded=SKILL),
        Scenario(
            "refusal", "Deploy the site.", (Load(MISSING_SKILL), Say("I have no skill for that.")), failed=MISSING_SKILL
        ),
        Scenario(
            "none",
            "Is there a licence file?",
            (Run("ls"), Run("cat LICENSE"), Say("No, there is no licence file.")),
        ),
        Scenario(
            "rejected",
            "List the files in the house style.",
            (Load(BROKEN_SKILL), Say("That skill is not on offer.")),
            failed=BROKEN_SKILL,
        ),
        # The same bad frontmatter, where the skill reaches the model all the same.
        Scenario(
            "tolerated",
            "List the files in the house style.",
            (Load(BROKEN_SKILL), Run("ls"), Say("Those are the files.")),
            loaded=BROKEN_SKILL,
        ),
        Scenario(
            "denied",
            "Publish the release note.",
            (Load(SKILL), Run("git push"), Say("I was not allowed to push.")),
            loaded=SKILL,
        ),
        # Each producer puts its own way of naming a skill in front of this prompt.
        Scenario("invoked", "for 1.2.0", _WORK, loaded=SKILL),
    )
}

# The scenarios that every producer plays, in every mode.
CORE = ("load", "refusal", "none")


def make_project(project: Path, skills_folder: str, scenario: Scenario, environment: dict[str, str]) -> None:
    skills = project / skills_folder
    shutil.copytree(RECORDINGS / "skills", skills)
    if BROKEN_SKILL in (scenario.loaded, scenario.failed):
        (skills / BROKEN_SKILL).mkdir()
        (skills / BROKEN_SKILL / "SKILL.md").write_text(_BROKEN_TEXT)
    (project / "check.sh").write_text(f"#!/bin/sh\necho {CHECK_OUTPUT}\n")
    (project / "check.sh").chmod(0o755)
    (project / "draft.txt").write_text("faster exports\n")
    # A repository of its own also stops agents from looking for instructions in the folders above.
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=project, env=environment, check=True)
