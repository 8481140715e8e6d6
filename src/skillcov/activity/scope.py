"""The circumstances of a command: what its shell remembers, and what is known of how it went."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from skillcov.activity.paths import resolve
from skillcov.activity.syntax import Dialect, Script
from skillcov.model.activity import Success


class Frame(Struct, frozen=True, gc=False):
    """What is known of a part of a command line before it is followed."""

    success: Success
    certain: bool
    wrappers: tuple[str, ...] = ()
    depth: int = 0
    tested: bool = False
    """Its status is being asked for, as before `&&`, and so `set -e` does not act in it."""

    def inner(self, success: Success = "unknown", certain: bool = True, wrappers: tuple[str, ...] = ()) -> Frame:
        return Frame(success, self.certain and certain, self.wrappers + wrappers, self.depth + 1, self.tested)


class Scope(Struct):
    cwd: str
    dialect: Dialect
    variables: dict[str, str | Script | None] = {}
    """None is an unknown value. A function `f` is kept as `f()`."""
    parent: Scope | None = None
    earlier_cwd: str = ""
    stops_on_error: bool = False
    pipefail: bool = False

    def child(self) -> Scope:
        return replace(self, variables={}, parent=self)

    def get(self, name: str) -> str | Script | None:
        if name in self.variables:
            return self.variables[name]
        if self.parent:
            return self.parent.get(name)
        return None

    def forget(self, branch: Scope) -> None:
        """What a branch changed is unknown after it, since it may not have been taken."""
        self.variables.update(dict.fromkeys(branch.variables))
        if branch.cwd != self.cwd:
            self.cwd = ""

    def set_arguments(self, arguments: Sequence[str]) -> None:
        self.variables.update({str(at + 1): arguments[at] if at < len(arguments) else None for at in range(9)})

    def obey(self, program: str, arguments: Sequence[str]) -> None:
        """Follow a built-in command that changes the scope."""
        if program in ("cd", "pushd", "popd"):
            target = next((word for word in arguments if word == "-" or word[:1] != "-"), "~")
            back = program == "popd" or target == "-"
            self.cwd, self.earlier_cwd = self.earlier_cwd if back else resolve(target, self.cwd), self.cwd
        elif program == "shift" or (program == "set" and "--" in arguments):
            self.set_arguments(())
        elif program == "set":
            for before, word in zip(("", *arguments), arguments, strict=False):
                if word == "pipefail":
                    self.pipefail = before.startswith("-")
                elif word == "errexit" or (word[:1] in "+-" and "e" in word):
                    self.stops_on_error = (before if word == "errexit" else word).startswith("-")
        elif program in ("unset", "read"):
            self.variables.update(dict.fromkeys(arguments))
