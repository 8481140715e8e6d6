"""The text that the agent wrote to files and left there: not what was there before, nor what it replaced later."""

from collections import defaultdict

from msgspec.structs import replace

from skillcov import late
from skillcov.checks.facts import NO_TEXT, REWRITTEN, UNPARSED, Fact
from skillcov.model.activity import Activity, Command, FileUse
from skillcov.model.trace import Edit, Event, Patch, Trace

_FORMATTER = late.pattern(r"fmt|format|prettier|black|goimports|--fix|--write")


def replaced_text(event: Event) -> str:
    """What the event's edits removed or merely repeated as context."""
    olds = [action.old or "" for action in event.actions if isinstance(action, Edit)]
    for action in event.actions:
        if isinstance(action, Patch):
            olds += [line[1:] for line in action.text.splitlines() if line.startswith("-")]
    return "\n".join(olds)


def surviving_texts(trace: Trace, activity: Activity) -> list[Fact]:
    by_path: dict[str, list[FileUse]] = defaultdict(list)
    for use in activity.files:
        if use.mode != "read" and use.success != "failed":
            by_path[use.path].append(use)
    formatted = max(((c.event, c.position) for c in activity.commands if _formats(c)), default=(-1, 0))
    facts = [fact for uses in by_path.values() for fact in _surviving(trace, uses)]
    facts = [replace(f, doubt=REWRITTEN) if f.place < formatted and not f.doubt else f for f in facts]
    return sorted(facts, key=lambda fact: fact.place)


def _formats(command: Command) -> bool:
    return command.program not in ("git", "gh", "echo", "printf", "grep", "rg") and any(
        len(word) < 30 and "." not in word and _FORMATTER.search(word)
        for word in (command.program, *command.words[1:4])
    )


def _surviving(trace: Trace, uses: list[FileUse]) -> list[Fact]:
    """Backwards, so that each text is read once however many edits follow it."""
    facts: list[Fact] = []
    removed: set[str] = set()
    changed = False
    final = uses[-1].content
    kept = None if final is None else set(final.splitlines())
    for use in reversed(uses):
        if use.mode == "delete":
            break
        if use.text is None:
            doubt = NO_TEXT if "written-text" in trace.blind else UNPARSED
            facts.append(Fact(use.event, use.position, "", doubt=doubt, path=use.path, hidden=True))
            changed = True
        else:
            old = set(replaced_text(trace.events[use.event]).splitlines()) if use.mode == "edit" else set()
            new = use.text.splitlines()
            lines = [line for line in new if not line.strip() or (line not in old and line not in removed)]
            if kept is not None and use.mode == "write":
                lines = [line for line in new if line in kept]
            unsure = REWRITTEN if changed else None
            facts.append(Fact(use.event, use.position, "\n".join(lines), doubt=unsure, path=use.path))
            removed |= old.difference(new)
        if use.mode == "write":
            break
    return facts
