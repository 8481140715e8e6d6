"""What both kinds of audit show and ask. Answers are whole lines, so they work over any terminal or pipe."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

import click

from skillcov.masking import excerpt, mask, printable
from skillcov.model.skill import Constraint, Document
from skillcov.reports.terminal_text import columns

_SOURCE_LINES = 8


class Stopped(Exception):
    """The user left, with `q`, Ctrl-C or the end of input."""


def width() -> int:
    return max(shutil.get_terminal_size().columns - 1, 40)


def heading(text: str) -> None:
    title = f"── {excerpt(text, width() - 4)} "
    click.secho(f"\n{title}{'─' * (width() - columns(title))}", bold=True)


def field(name: str, text: str) -> None:
    lines = textwrap.wrap(excerpt(text, 2000), width() - 9) or [""]
    click.echo(click.style(f"{name:9}", fg="cyan") + f"\n{'':9}".join(lines))


def show_rule(rule: Constraint, text: str, references: Sequence[Document]) -> None:
    """`text` is the skill's."""
    if rule.when:
        field("When", rule.when)
    field("Shall", rule.shall)
    source = next((document.text for document in references if document.file == rule.file), "") if rule.file else text
    lines = mask(source).split("\n")
    # The main passage comes first in `spans`, so it is never the part that is left out.
    numbers = list(dict.fromkeys(n for first, last in rule.spans for n in range(first, min(last, len(lines)) + 1)))
    if not (source and numbers):
        return
    field("Source", rule.file or "SKILL.md")
    for number in sorted(numbers[:_SOURCE_LINES]):
        click.secho(f"{number:7}  {printable(lines[number - 1]).expandtabs(4)[: 3 * width()]}", dim=True)
    if len(numbers) > _SOURCE_LINES:
        click.secho(f"{'':9}… and {len(numbers) - _SOURCE_LINES} more lines", dim=True)


def page_skill(text: str, references: Sequence[Document]) -> None:
    def lines() -> Iterator[str]:
        for document in (Document("SKILL.md", text), *references):
            yield f"── {excerpt(document.file)}\n"
            for number, line in enumerate(printable(mask(document.text)).split("\n"), 1):
                yield f"{number:5}  {line}\n"

    click.echo_via_pager(lines())


def ask(prompt: str, typed: str = "") -> str:
    """A line of input. At a terminal that can, `typed` is already there to be edited."""
    try:
        with _already_typed(typed):
            return input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        click.echo()
        raise Stopped from None


@contextmanager
def _already_typed(text: str) -> Iterator[None]:
    if not sys.stdin.isatty() or not find_spec("readline"):
        yield
        return
    import readline

    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        yield
    finally:
        readline.set_startup_hook()


def choose(menu: str) -> tuple[str, str]:
    """The first word of the answer, and the rest."""
    click.echo(menu)
    answer = ask("> ")
    word, rest = ("/", answer[1:]) if answer.startswith("/") else answer.partition(" ")[::2]
    if word.lower() in ("q", "quit"):
        raise Stopped
    return word.lower(), rest.strip()
