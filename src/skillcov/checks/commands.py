"""Matching a command as a skill writes it against a command that ran."""

import re
from functools import lru_cache
from typing import NamedTuple

from skillcov import late
from skillcov.activity import parse_shell
from skillcov.checks.patterns import word_matches
from skillcov.model.activity import Command

_RUNNER = late.pattern(r"(?:uv|poetry|pipenv|pdm|rye|pipx|conda) run|sudo")
_SAME_PROGRAM = late.pattern(r"(python|pip)[\d.]+")
_PLACEHOLDER = late.pattern(r"<[^<>\n]*>|\$?\{[^{}\n]*\}|\$[A-Za-z_]\w*|\.\.\.|…")
_OPTIONAL = late.pattern(r"(?<= )\[[^\[\]\n]*\](?= |$)")
_STAND_IN = "skillcovany"
_NOT_THE_REAL_THING = frozenset({"--help", "--version", "--dry-run"})
_TAKES_TEXT = ("-m", "--message", "--title", "--body")
_SUBCOMMANDS = {"npm": {"i": "install", "t": "test"}, "pnpm": {"i": "install"}, "gh": {"ls": "list", "new": "create"}}
_SYNONYMS = {
    "git add": "-A=--all -u=--update -p=--patch -f=--force",
    "git branch": "-d=--delete -m=--move -a=--all -r=--remotes",
    "git clean": "-f=--force -n=--dry-run",
    "git commit": "-m=--message -a=--all -n=--no-verify -F=--file -s=--signoff -S=--gpg-sign",
    "git diff": "--staged=--cached",
    "git fetch": "-p=--prune",
    "git pull": "-r=--rebase",
    "git push": "-f=--force -u=--set-upstream -d=--delete -n=--dry-run",
    "git rebase": "-i=--interactive",
    "git status": "-s=--short -b=--branch",
    "git switch": "-c=--create",
    "git tag": "-a=--annotate -m=--message -l=--list -d=--delete -s=--sign",
    "gh pr": "-t=--title -b=--body -F=--body-file -B=--base -H=--head -R=--repo -q=--jq",
    "gh issue": "-t=--title -b=--body -F=--body-file -l=--label -R=--repo -q=--jq",
    "gh api": "-X=--method -q=--jq -f=--raw-field -F=--field -H=--header",
    "npm": "-D=--save-dev -g=--global",
    "pip": "-r=--requirement -U=--upgrade -e=--editable",
    "pytest": "-v=--verbose -x=--exitfirst -q=--quiet",
    "rm": "-r=--recursive -R=--recursive -f=--force",
    "curl": "-X=--request -H=--header -d=--data -o=--output -L=--location -s=--silent -k=--insecure",
    "docker": "-t=--tag -f=--file -d=--detach",
}
_LONG_FLAGS = {key: dict(pair.split("=") for pair in pairs.split()) for key, pairs in _SYNONYMS.items()}


class Invocation(NamedTuple):
    """A program or script, with what it was given."""

    name: str
    arguments: tuple[str, ...]
    flags: frozenset[str]
    wrappers: tuple[str, ...]


class CommandPattern(NamedTuple):
    name: str
    subcommands: tuple[str, ...]
    flags: tuple[str, ...]
    words: tuple[str, ...]
    """Further arguments, which may stand anywhere."""
    runner: tuple[str, ...] = ()
    """`uv run` in `uv run pytest`."""
    folder: str = ""
    """The last folder of a script's path."""


def invocations(command: Command) -> list[Invocation]:
    """The command as its program, and as the script that the program was given."""
    found = [_invocation(_bare(command.program), command.words[1:], command.wrappers)]
    if command.script and _bare(command.script) != command.program:
        rest = next((n + 1 for n, word in enumerate(command.words) if n and word.endswith(command.script)), 1)
        found.append(_invocation(_bare(command.script), command.words[rest:], command.wrappers))
    return found


def folder_of(script: str) -> str:
    """Empty where the path does not tell."""
    folder = script.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]
    return folder if re.fullmatch(r"\w[\w-]*", folder) and _STAND_IN not in folder else ""


@lru_cache(maxsize=4096)
def command_pattern(text: str) -> CommandPattern:
    """Raises ValueError unless `text` is one command."""
    text = text.replace("\u00a0", " ")  # pasted text brings no-break spaces, at which a shell does not split
    plain = _PLACEHOLDER.sub("*", _OPTIONAL.sub("", text)).replace("*", _STAND_IN)
    commands = parse_shell(f"{plain} {_STAND_IN}" if _RUNNER.fullmatch(plain) else plain)
    if len(commands) != 1 or not commands[0].words:
        raise ValueError("give one command, without pipes or `&&`; list several under `all`")
    command = commands[0]
    invocation = invocations(command)[-1]
    subcommands: list[str] = []
    flags: list[str] = []
    words: list[str] = []
    for argument in (word.replace(_STAND_IN, "*") for word in invocation.arguments):
        if _is_flag(argument):
            flags.append(argument)
        elif not flags and not words and re.fullmatch(r"[a-z][a-z0-9:_-]*", argument):
            subcommands.append(argument)
        elif argument != "--":
            words.append(argument)
    runner = command.wrappers[:2] if command.wrappers[1:2] == ("run",) else ()
    runner += ("sudo",) * ("sudo" in command.wrappers and invocation.name == _STAND_IN)
    name = invocation.name.replace(_STAND_IN, "*")
    return CommandPattern(name, tuple(subcommands), tuple(flags), tuple(words), runner, folder_of(command.script))


def family_of(text: str) -> str:
    """The wider command of which `text` is one use: `git push` for `git push --force`, `git` for `git stash`."""
    pattern = command_pattern(text)
    if pattern.flags or pattern.words:
        return " ".join((pattern.name, *pattern.subcommands))
    return pattern.name if pattern.subcommands else "*"


def matches(pattern: CommandPattern, ran: Invocation) -> bool:
    if not word_matches(pattern.name, ran.name) or not _starts_with(ran.arguments, pattern.subcommands):
        return False
    if not set(pattern.runner) <= set(ran.wrappers):
        return False
    long_flags = _long_flags(ran.name, ran.arguments)
    wanted = {long_flags.get(flag, flag) for flag in pattern.flags}
    if (ran.flags & _NOT_THE_REAL_THING) - wanted or (pattern.subcommands and not pattern.flags and _only_looks(ran)):
        return False
    if not all(flag in ran.flags or {long_flags.get(f, f) for f in _letters(flag)} <= ran.flags for flag in wanted):
        return False
    return all(word == "*" or any(_same_word(word, given) for given in ran.arguments) for word in pattern.words)


def may_match(pattern: CommandPattern, ran: Invocation, unresolved: tuple[str, ...]) -> bool:
    """Whether a word of unknown value may hide what `pattern` asks for."""
    pairs = zip(("", *ran.arguments), ran.arguments, strict=False)
    hidden = [
        word for before, word in pairs if word in unresolved and word[0] in "$`[<{-" and before not in _TAKES_TEXT
    ]
    if not (hidden or "{}" in unresolved) or not word_matches(pattern.name, ran.name):
        return False
    return not ran.arguments or ran.arguments[0] in hidden or _starts_with(ran.arguments, pattern.subcommands)


def _invocation(name: str, words: tuple[str, ...], wrappers: tuple[str, ...]) -> Invocation:
    name = same[1] if (same := _SAME_PROGRAM.fullmatch(name)) else name
    arguments = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else (word,))]
    if name in _SUBCOMMANDS:
        arguments[:2] = [_SUBCOMMANDS[name].get(word, word) for word in arguments[:2]]
    long_flags = _long_flags(name, tuple(arguments))
    options = [word for before, word in zip(["", *arguments], arguments, strict=False) if before not in _TAKES_TEXT]
    flags = {flag for word in options if _is_flag(word) for flag in (word, *_letters(word))}
    if name == "git" and "push" in arguments[:5] and any(word.startswith("+") for word in arguments):
        flags.add("--force")
    return Invocation(name, tuple(arguments), frozenset(flags | {long_flags.get(f, f) for f in flags}), wrappers)


def _bare(script: str) -> str:
    """`tool` for `./bin/tool` and `tool@1.2`."""
    return script.replace("\\", "/").rpartition("/")[2].partition("@")[0] or script


def _is_flag(word: str) -> bool:
    return re.fullmatch(r"--?[A-Za-z][\w:.-]*", word) is not None


def _letters(flag: str) -> tuple[str, ...]:
    """`-r` and `-f` for `-rf`. A longer word after one dash is a flag of its own."""
    return tuple(f"-{letter}" for letter in flag[1:]) if 2 < len(flag) < 5 and flag[1:].isalpha() else (flag,)


def _long_flags(name: str, arguments: tuple[str, ...]) -> dict[str, str]:
    keys = (name, *(f"{name} {word}" for word in arguments[:5]))
    return next((_LONG_FLAGS[key] for key in keys if key in _LONG_FLAGS), {})


def _starts_with(arguments: tuple[str, ...], subcommands: tuple[str, ...]) -> bool:
    """Options may stand before a subcommand, each with a value: `git -C app push`."""
    found, may_be_value = 0, False
    for word in arguments:
        if found == len(subcommands):
            break
        if word == subcommands[found]:
            found += 1
        elif not word.startswith("-") and not may_be_value:
            return False
        may_be_value = word.startswith("-") and not word.startswith("--no-")
    return found == len(subcommands)


def _only_looks(ran: Invocation) -> bool:
    """Forms that do not do what the command's name says."""
    if ran.name == "npm":
        return [word for word in ran.arguments if not _is_flag(word)] == ["version"]
    if ran.name == "git" and not {"--continue", "--abort", "--skip"}.isdisjoint(ran.flags):
        return True
    if ran.name != "git" or "tag" not in ran.arguments[:5]:
        return False
    listing = {"--list", "--sort", "--contains", "--points-at", "--merged", "--delete", "--verify", "-v"}
    return ran.arguments[-1] == "tag" or any(flag in listing or re.fullmatch(r"-n\d*", flag) for flag in ran.flags)


def _same_word(wanted: str, given: str) -> bool:
    return word_matches(wanted, given) or ("/" in given and word_matches("*/" + wanted.removeprefix("./"), given))
