"""What the agent worked on, which can call for a skill that no request does."""

from collections.abc import Iterable

from skillcov.judging.selection.terms import file_types, telling_terms, words
from skillcov.model.trace import Edit, Event, Patch, Read, Shell, Write

_START = 160  # characters of a command or a patch: enough for its program and its files

PASSING_TYPES = frozenset({"md", "markdown"})
"""Instructions come in these, so naming or reading such a file says nothing of the work."""


def handled_types(events: Iterable[Event]) -> set[str]:
    """The types of the files that were read or written."""
    actions = [action for event in events for action in event.actions]
    read = {action.path for action in actions if isinstance(action, Read)}
    written = {action.path for action in actions if isinstance(action, Write | Edit)}
    written |= {action.text[:_START] for action in actions if isinstance(action, Patch)}
    return (file_types("\n".join(read)) - PASSING_TYPES) | file_types("\n".join(written))


def work_terms(events: Iterable[Event]) -> frozenset[str]:
    """The telling terms of commands, paths and other tools' names."""
    parts = set()
    for event in events:
        if event.tool and not event.actions:
            parts.add(event.tool)
        for action in event.actions:
            if isinstance(action, Shell):
                parts.add(action.command[:_START])
            elif isinstance(action, Patch):
                parts.add(action.text[:_START])
            elif isinstance(action, Read | Write | Edit):
                parts.add(action.path)
    text = "\n".join(parts)
    return telling_terms([*words(text), *file_types(text)])
