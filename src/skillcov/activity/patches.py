"""Applying `*** Begin Patch` blocks and unified diffs to the ledger."""

from msgspec import Struct

from skillcov import late
from skillcov.activity.ledger import Ledger, Mode, Moment

_FILE_HEADER = late.pattern(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)")
_HUNK_HEADER = late.pattern(r"@@ -(\d{1,11})(?:,(\d{1,11}))? \+\d+(?:,(\d{1,11}))? @@")
_MODES: dict[str, Mode] = {"Add File": "write", "Update File": "edit", "Delete File": "delete"}


class _Hunk(Struct):
    lines: list[str] = []
    anchor: str = ""
    """A line that comes before it."""
    start: int | None = None
    """The number of lines before it, where the patch says."""

    def side(self, signs: str) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines if (line[:1] or " ") in signs)


class _Change(Struct):
    path: str
    mode: Mode
    hunks: list[_Hunk]
    moved_to: str = ""


def apply_patch(text: str, ledger: Ledger, moment: Moment) -> None:
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    is_block = any(line.strip() == "*** Begin Patch" for line in lines[:3])
    for change in _block(lines) if is_block else _unified(lines):
        added = "".join(hunk.side("+") for hunk in change.hunks)
        if change.mode == "write":
            ledger.write(change.path, added, moment)
        elif change.mode == "edit":
            content = _patched(ledger.content(change.path, moment), change.hunks)
            ledger.change(change.moved_to or change.path, "edit", added, content, moment)
        if change.mode == "delete" or change.moved_to:
            ledger.delete(change.path, moment)


def _block(lines: list[str]) -> list[_Change]:
    changes: list[_Change] = []
    for line in lines:
        header = _FILE_HEADER.match(line)
        if header and header[1] in _MODES:
            changes.append(_Change(header[2].strip(), _MODES[header[1]], [_Hunk()]))
        elif header and changes:
            changes[-1].moved_to = header[2].strip()
        elif changes and line.startswith("@@"):
            changes[-1].hunks.append(_Hunk(anchor=line[2:].strip()))
        elif changes and line[:1] in " +-":
            changes[-1].hunks[-1].lines.append(line)
    return changes


def _unified(lines: list[str]) -> list[_Change]:
    changes: list[_Change] = []
    old_path = ""
    old_left = new_left = 0
    for line in lines:
        if (old_left > 0 or new_left > 0) and line[:1] in " +-":
            changes[-1].hunks[-1].lines.append(line)
            old_left -= line[:1] != "+"
            new_left -= line[:1] != "-"
        elif line.startswith("--- "):
            old_path = line[4:].partition("\t")[0].removeprefix("a/")
        elif line.startswith("+++ "):
            path = line[4:].partition("\t")[0].removeprefix("b/")
            mode: Mode = "delete" if path == "/dev/null" else "write" if old_path == "/dev/null" else "edit"
            changes.append(_Change(old_path if mode == "delete" else path, mode, []))
        elif changes and (header := _HUNK_HEADER.match(line)):
            old_left, new_left = int(header[2] or 1), int(header[3] or 1)
            changes[-1].hunks.append(_Hunk(start=max(0, int(header[1]) - bool(old_left))))
        else:
            old_left = new_left = 0
    return changes


def _patched(content: str | None, hunks: list[_Hunk]) -> str | None:
    if content is None:
        return None
    content = "\n" + content.removesuffix("\n") + "\n"
    pieces: list[str] = []
    copied = earliest = 1
    lines_passed, line_start = 0, 1
    for hunk in hunks:
        while hunk.start is not None and lines_passed < hunk.start and line_start < len(content):
            lines_passed, line_start = lines_passed + 1, content.index("\n", line_start) + 1
        earliest = max(earliest, line_start, content.find(hunk.anchor, earliest))
        if not hunk.lines:
            continue
        old = hunk.side(" -")
        at = content.find("\n" + old, earliest - 1) + 1 if old or hunk.start is not None else len(content)
        if not at:
            return None
        pieces += [content[copied:at], hunk.side(" +")]
        copied = earliest = at + len(old)
    return "".join(pieces) + content[copied:]
