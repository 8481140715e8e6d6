"""PowerShell cmdlets and cmd built-ins as the POSIX commands that do the same to files."""

from collections.abc import Sequence

from skillcov.activity.words import number

_SAME = {
    "cat": ("get-content", "gc", "type", "cat", "more"),
    "cd": ("set-location", "sl", "chdir", "push-location"),
    "popd": ("pop-location",),
    "cp": ("copy-item", "copy", "cpi", "cp"),
    "mv": ("move-item", "move", "mi", "mv", "rename-item", "ren"),
    "rm": ("remove-item", "del", "erase", "ri", "rm", "rd", "rmdir"),
    "echo": ("write-output", "write-host", "write"),
    "select": ("select-object", "select"),
    "pass": ("out-string", "out-host"),
    "tee": ("tee-object", "tee"),
    "write": ("set-content", "out-file"),
    "append": ("add-content", "ac"),
    "new": ("new-item", "ni"),
    "eval": ("invoke-expression", "iex"),
}
_POSIX_NAME = {name: posix for posix, names in _SAME.items() for name in names}
_PATHS = ("-path", "-literalpath", "-filepath")
_COUNTS = ("-totalcount", "-head", "-first")
_VALUED = {
    *_PATHS, *_COUNTS, "-tail", "-last", "-skip", "-value", "-inputobject", "-destination", "-newname", "-encoding",
    "-itemtype", "-erroraction", "-ea", "-filter", "-include", "-exclude", "-readcount", "-width", "-foregroundcolor",
}  # fmt: skip


def as_posix(program: str, arguments: Sequence[str]) -> tuple[str, list[str], str | None]:
    """The POSIX program, its arguments, and text that stands for its input.

    `write` and `append` are `tee` without the output.
    """
    name = _POSIX_NAME.get(program.lower())
    if name is None:
        return program.lower(), [word for word in arguments if word.lower() != "/d"], None
    named: dict[str, str] = {}
    operands: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word.startswith("-"):
            named[word.lower()] = next(rest, "") if word.lower() in _VALUED else ""
        elif not (len(word) == 2 and word[0] == "/"):
            operands.append(word)
    operands = [named[key] for key in _PATHS if key in named] + operands
    operands += [named[key] for key in ("-destination", "-newname") if key in named]
    if name in ("cat", "select", "pass"):
        return *_viewer(name, named, operands), None
    if name == "new" and named.get("-itemtype", "file").lower() != "file":
        return "mkdir", operands, None
    if name in ("write", "append", "new"):
        value = named.get("-value", named.get("-inputobject", operands[1] if len(operands) > 1 else None))
        text = value or "" if name == "new" else value and value + "\n"
        return "append" if name == "append" or "-append" in named else "write", operands[:1], text
    return name, ["-a", *operands] if "-append" in named else operands, None


def _viewer(name: str, named: dict[str, str], operands: list[str]) -> tuple[str, list[str]]:
    if name == "select" and (operands or not named.keys() <= {"-skip", "-first", "-last"}):
        return name, []
    if "-tail" in named or "-last" in named:
        return "tail", operands
    skip = number(named.get("-skip", "0"))
    count = next((named[key] for key in _COUNTS if key in named), None)
    if skip is None or (count is not None and number(count) is None):
        return "tail", operands
    return "sed", ["-n", f"{skip + 1},{skip + int(count) if count else '$'}p", *operands]
