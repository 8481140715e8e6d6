"""`skillcov.toml` and `[tool.skillcov]`: defaults for the options of the same names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from skillcov.errors import UsageError
from skillcov.files import read_text

_PATH_METAVARS = ("FILE", "DIR", "[TRACES]...")
_DESTINATIONS = ("url", "scheduler")


def read_settings(known: click.Command) -> dict[str, Any]:
    """The nearest settings, by parameter name. `known` is the command whose parameters may be set."""
    found = next(_tables(), None)
    if found is None:
        return {}
    path, text, table = found
    params = {_key(name): param for param in known.params for name in param.opts if len(name) > 2}
    settings: dict[str, Any] = {}
    for key, value in table.items():
        typed = re.search(rf"(?m)^[ \t\[]*[\"']?{re.escape(key)}\b", text)
        line = text.count("\n", 0, typed.start()) + 1 if typed else 0
        param = params.get(_key(key))
        if param is None or param.name is None:
            from difflib import get_close_matches

            close = get_close_matches(_key(key), params, 1)
            remedy = f"Did you mean `{close[0]}`?" if close else "The settings are the options of `skillcov check`."
            raise UsageError(f"there is no setting `{key}`", file=path, line=line, remedy=remedy)
        if param.name in _DESTINATIONS:
            message = f"`{key}` decides where traces and keys are sent, so a project's files cannot set it"
            raise UsageError(message, file=path, line=line, remedy=f"Give {param.opts[0]} on the command line.")
        if param.name in settings:
            raise UsageError(f"`{key}` is set twice", file=path, line=line, remedy="Remove one.")
        try:
            settings[param.name] = _value(param, value, path.parent)
        except click.BadParameter as error:
            raise UsageError(f"`{key}`: {error.message}", file=path, line=line, remedy="Correct it.") from None
    return settings


def _key(name: str) -> str:
    return name.strip("-").replace("_", "-").lower()


def _value(param: click.Parameter, value: object, folder: Path) -> object:
    several = param.multiple or param.nargs == -1
    items = value if several and isinstance(value, list) else [value]
    if any(isinstance(item, list | dict) for item in items):
        raise click.BadParameter("give a text or a number" + (", or a list of them" if several else ""))
    # As on the command line, so that `true` is no number and 2.5 no count.
    words = [str(item) for item in items]
    if param.metavar in _PATH_METAVARS:
        words = [word if word in ("-", "off") or "://" in word else _from(folder, word) for word in words]
    values = [param.type.convert(word, param, None) for word in words]
    return values if several else values[0]


def _from(folder: Path, word: str) -> str:
    path = folder / Path(word).expanduser()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _tables() -> Iterator[tuple[Path, str, dict[str, Any]]]:
    """From the working folder up to the repository's root."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        for path in (folder / "skillcov.toml", folder / "pyproject.toml"):
            text = read_text(path) if path.is_file() else ""
            own = path.name == "skillcov.toml"
            if text and (own or "skillcov" in text):
                table = _table(path, text, own)
                if table is not None:
                    yield path, text, table
        if (folder / ".git").exists():
            return


def _table(path: Path, text: str, own: bool) -> dict[str, Any] | None:
    import tomllib

    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"this is not TOML: {error}", file=path, remedy="Correct it.") from None
    tools = data.get("tool")
    nested = tools.get("skillcov") if isinstance(tools, dict) else data.get("skillcov") if own else None
    if not isinstance(nested, dict):
        return data if own else None
    loose = {key: value for key, value in data.items() if key not in ("tool", "skillcov")} if own else {}
    return loose | nested
