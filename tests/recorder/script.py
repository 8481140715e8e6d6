"""What the scripted model does, in words that belong to no agent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Load:
    skill: str


@dataclass(frozen=True)
class Run:
    command: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Say:
    """Ends the turn, so it is a script's last step."""

    text: str


@dataclass(frozen=True)
class Call:
    """One agent's own tool call. Text in place of a mapping makes a free-form call, which only Responses has."""

    tool: str
    arguments: Mapping[str, object] | str


Step = Load | Run | Write | Say | Call
Script = Sequence[Step]


@dataclass(frozen=True)
class Toolbox:
    """How one agent spells each step."""

    load: Callable[[str], Call]
    run: Callable[[str], Call]
    write: Callable[[str, str], Call]

    def spell(self, step: Step, workspace: Path | None) -> Call | Say:
        match step:
            case Load(skill):
                return self.load(skill)
            case Run(command):
                return self.run(command)
            case Write(path, content):
                return self.write(str(workspace / path) if workspace else path, content)
        return step
