"""Runs that are stored as a folder with a file for each event."""

import re

from skillcov.traces import storage
from skillcov.traces.source import Source

_MEMBERS = {
    "openhands": re.compile(r"(?:^|(?<=/))(?:(?:events/)?event-\d+-[^/]*|base_state)\.json$"),
    "strands-session": re.compile(
        r"(?:^|(?<=/))(?:(?:(?:agents/agent_[^/]*/)?(?:messages/)?message_\d+|agents/agent_[^/]*/agent|session)"
        r"|snapshots/(?:immutable_history/)?snapshot_[^/]*)\.json$"
    ),
}
_OPENINGS = {
    "openhands": rb'(?s)(?=.*?"(?:timestamp|kind)":).*?"source":\s*"(?:agent|user|environment)"',
    "strands-session": rb'\W*+(?:message":\s*+\{\s*+"(?:role|content)"|scope":\s*+"agent")',
}
_ONLY_FACTS = ("base_state.json", "session.json", "agent.json")


def gathered(files: list[Source]) -> tuple[list[Source], list[Source]]:
    """A source for each such folder among `files`, and the other files."""
    folders: dict[tuple[str, str], list[Source]] = {}
    others = []
    for file in files:
        tail = file.path[-600:].replace("\\", "/")
        for layout, pattern in _MEMBERS.items() if file.data is None and tail.endswith(".json") else ():
            if match := pattern.search(tail):
                folders.setdefault((layout, file.path[: -len(match[0])]), []).append(file)
                break
        else:
            others.append(file)
    sources = []
    for (layout, folder), members in folders.items():
        named = any(member.named for member in members)
        events = [member.path for member in members if storage.name_of(member.path) not in _ONLY_FACTS]
        if (named and len(members) == 1) or not any(re.match(_OPENINGS[layout], storage.peek(one)) for one in events):
            others += members
            continue
        inner = {storage.folder_of(member.path) for member in members}
        path = (inner.pop() if len(inner) == 1 else folder.rstrip("/\\")) or "."
        size, parts = sum(member.size for member in members), tuple(sorted(members, key=lambda member: member.path))
        sources.append(Source(path=path, size=size, named=named, parts=parts, layout=layout))
    return sources, others
