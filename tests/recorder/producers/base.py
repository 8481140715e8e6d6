"""What the recorder must know about an agent."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from recorder.isolation import TESTS
from recorder.scenarios import CORE, Scenario
from recorder.script import Script, Toolbox

TIME_LIMIT_SECONDS = 240


def agents_folder() -> Path:
    return Path(os.environ.get("SKILLCOV_AGENTS") or TESTS.parent / ".agents-cache").resolve()


@dataclass(frozen=True)
class Take:
    """One scenario being played by one producer, which leaves `<format>.<ext>` files in `output`."""

    scenario: Scenario
    mode: str
    program: Path
    project: Path
    output: Path
    environment: dict[str, str]

    @property
    def home(self) -> Path:
        return Path(self.environment["HOME"])

    def run(self, *arguments: str, prompt: str = "", keep: str | None = None) -> str:
        """Run the program with the prompt on standard input; keep its standard output under the name `keep`."""
        done = subprocess.run(
            [self.program, *arguments],
            input=prompt,
            cwd=self.project,
            env=self.environment | {"PWD": str(self.project)},
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"{self.program} ended with {done.returncode}:\n{done.stdout[-3000:]}\n{done.stderr}")
        with (self.output / "stderr.txt").open("a") as errors:
            errors.write(done.stderr)
        if keep:
            (self.output / keep).write_text(done.stdout)
        return done.stdout

    def keep(self, pattern: str, name: str) -> None:
        """Keep the one file under HOME that matches."""
        (found,) = self.home.glob(pattern)
        shutil.copy(found, self.output / name)


@dataclass(frozen=True)
class Producer:
    name: str
    installer: str
    """Either "npm" or "pip"."""
    packages: tuple[str, ...]
    program_pattern: str
    skills_folder: str
    toolbox: Toolbox
    play: Callable[[Take], None]
    configure: Callable[[Path, str], None] = lambda home, model_url: None
    """Writes into a new HOME the settings that point the agent at the scripted model. It grants no permission."""
    scenarios: tuple[str, ...] = (*CORE, "rejected")
    invocation: str = ""
    """What a user types in front of a skill's name to invoke it."""
    opening: Script = ()
    """Steps that come before every script, such as asking for the catalog."""
    absolute_paths: bool = True
    """False where the agent's file tools see a root of their own."""
    modes: Mapping[str, dict[str, str]] = field(default_factory=dict)
    """Other ways to record, each with the environment that turns it on."""
    shares_install_with: str = ""
    own_workspace: bool = False
    """True where the agent works in a copy of the project."""

    @property
    def folder(self) -> Path:
        return agents_folder() / (self.shares_install_with or self.name)

    @property
    def program(self) -> Path:
        """The command line itself, or for an SDK the Python that has it."""
        return next(self.folder.glob(self.program_pattern))

    @property
    def installed(self) -> bool:
        return self._receipt.is_file() and self._receipt.read_text().split() == list(self.packages)

    @property
    def _receipt(self) -> Path:
        return self.folder / "installed.txt"

    def install(self) -> None:
        if self.installed:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        python = self.folder / "bin" / "python"
        if self.installer == "npm":
            # Install scripts would start the agent outside the network namespace.
            commands = [["npm", "install", "--prefix", self.folder, "--ignore-scripts", "--no-audit", "--no-fund"]]
        elif shutil.which("uv"):
            commands = [
                ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, self.folder],
                ["uv", "pip", "install", "--quiet", "--python", python],
            ]
        else:
            commands = [[sys.executable, "-m", "venv", self.folder], [python, "-m", "pip", "install", "--quiet"]]
        commands[-1] += self.packages
        for command in commands:
            subprocess.run(command, check=True)
        self._receipt.write_text("\n".join(self.packages) + "\n")


def write_settings(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
