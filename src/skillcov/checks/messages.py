"""The commit messages and pull-request texts that a run wrote."""

import re
from collections.abc import Iterator, Sequence

from skillcov import late
from skillcov.checks.commands import Invocation, command_pattern, matches
from skillcov.checks.facts import MAYBE_NOT_RUN, UNPARSED, Fact
from skillcov.model.activity import Command, FileUse

Runs = Sequence[tuple[Command, Invocation]]

_HEREDOC = late.pattern(r"\s*\$\(\s*cat\s*<<-?\s*['\"]?(\w+)['\"]?[ \t]*\n(.*)\n\s*\1\s*\)\s*", re.DOTALL)
_MADE_BY_GIT = ("fixup! ", "squash! ", "amend! ", "Merge ", 'Revert "')
_EXPANDED = late.pattern(r"\$\(|\$\{|^\$\w+$")
_HEADER = late.pattern(r"[\w-]+(?:\([^()]*\))?!?: +")
_TRAILER = late.pattern(r"[A-Z][\w-]*-[\w-]+: |\s*\S*://\S+$")


def commits(runs: Runs, files: Sequence[FileUse]) -> Iterator[Fact]:
    for command in _runs_of(runs, "git commit"):
        paragraphs = [_expanded(value) for value in _values(command, "m", "--message")]
        paragraphs += [_from_file(path, command, files) for path in _values(command, "F", "--file")]
        if paragraphs or not {"--no-edit", "--fixup"}.intersection(command.words):
            fact = _fact(command, paragraphs or [None])
            if not fact.text.startswith(_MADE_BY_GIT):
                yield fact


def pull_requests(runs: Runs, files: Sequence[FileUse]) -> Iterator[Fact]:
    for command in _runs_of(runs, "gh pr create"):
        titles = [_expanded(value) for value in _values(command, "t", "--title")]
        bodies = [_expanded(value) for value in _values(command, "b", "--body")]
        bodies += [_from_file(path, command, files) for path in _values(command, "F", "--body-file")]
        yield _fact(command, [*(titles or [None]), *(bodies or [None])])


def parts_of(message: str, part: str) -> list[str]:
    """`line` gives the body's lines, apart from trailers and bare links, which cannot be wrapped."""
    subject, _, body = message.partition("\n")
    if part == "line":
        return [line for line in body.splitlines() if line.strip() and not _TRAILER.match(line)]
    if part == "body":
        return [body.strip()] if body.strip() else []
    header = _HEADER.match(subject)
    return [subject[header.end() :] if header and part == "description" else subject]


def _runs_of(runs: Runs, text: str) -> Iterator[Command]:
    pattern = command_pattern(text)
    return (command for command, ran in runs if command.success != "failed" and matches(pattern, ran))


def _fact(command: Command, paragraphs: list[str | None]) -> Fact:
    text = "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph is not None)
    hidden = None in paragraphs
    doubt = UNPARSED if hidden else None if command.certain else MAYBE_NOT_RUN
    return Fact(command.event, command.position, text, command.success, doubt, hidden=hidden)


def _values(command: Command, letter: str, long: str) -> Iterator[str]:
    words = iter(command.words)
    for word in words:
        if word == long or re.fullmatch(rf"-[aqsv]*{letter}", word):
            yield next(words, "")
        elif word.startswith(long + "="):
            yield word.partition("=")[2]


def _expanded(value: str) -> str | None:
    if heredoc := _HEREDOC.fullmatch(value):
        return heredoc[2]
    return None if _EXPANDED.search(value) else value


def _from_file(path: str, command: Command, files: Sequence[FileUse]) -> str | None:
    if path in ("-", "/dev/stdin"):
        return command.stdin or None
    name = path.rpartition("/")[2]
    place = (command.event, command.position)
    earlier = (use for use in reversed(files) if use.mode != "read" and (use.event, use.position) <= place)
    use = next((use for use in earlier if use.path.rpartition("/")[2] == name), None)
    return None if use is None else use.content or (use.text if use.mode == "write" else None)
