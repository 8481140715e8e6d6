"""Getting a file's own lines back from what a viewer printed."""

import re
from itertools import pairwise

from skillcov import late

_DECORATION = late.pattern(r"\x1b\[[\d;]*[mK]|\ufeff|\r(?=\n)")
_FRAME = late.pattern(r"^(?:─+[┬┼┴]─+| *│ (?:File|Size): .*)(?:\n|\Z)", re.MULTILINE)
_GUTTER = late.pattern(r"^ *+L?(\d{1,7})(\t|→| *[│|] ?|: ?| {1,2})", re.MULTILINE)
_NUMBERED_TOP = late.pattern(r"\n *+0*1[\t→:|│ ]{1,5}---\n")
_CUT = late.pattern(
    r"(?:…|\.\.\.|[\[<(])[^\n]{0,40}?\b(?:truncated|omitted|clipped|more lines|showing lines)\b", re.IGNORECASE
)


def plain(text: str) -> str:
    """Without colours, byte order marks and carriage returns."""
    return _DECORATION.sub("", text) if "\r" in text or "\x1b" in text or "\ufeff" in text else text


def without_numbers(text: str, first_line: int, likely: bool) -> str:
    """Without line numbers, if some line bears `first_line` and the next numbered one bears the number after it.

    Unless numbers are `likely`, they must start at the very top, since a skill may show numbered lines itself.
    """
    if not (likely or _GUTTER.match(text) or _NUMBERED_TOP.search(text, 0, 1000)):
        return text
    for one, two in pairwise(_GUTTER.finditer(text)):
        starts = int(one[1]) == first_line or not first_line
        if starts and int(two[1]) == int(one[1]) + 1 and text[one.end() : two.start()].strip().count("\n") == 0:
            # The shorter of the two, as a line's own indent may look like part of the gutter.
            separator = min(one[2], two[2], key=len) if text[two.end() : two.end() + 1] != "\n" else one[2]
            bare = re.escape(separator.strip(" "))
            after = f" *{bare}{' ?' * separator.endswith(' ')}" if bare else separator
            gutter = rf"^ *+L?\d{{1,7}}(?:{after}| ?$)"
            return re.sub(gutter, "", _FRAME.sub("", text), flags=re.MULTILINE)
    return text


def around_cuts(lines: list[str], last: bool) -> list[list[str]]:
    """The stretches of a truncated output that are intact. The final one is empty when the end was lost.

    With no mark of a cut, the lines that came `last` in the output are those that were cut.
    """
    stretches: list[list[str]] = [[]]
    for line in lines:
        if _CUT.search(line):
            stretches.append([])
        else:
            stretches[-1].append(line)
    return stretches if len(stretches) > 1 or not last else [lines[:-1], []]
