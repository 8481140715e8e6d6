"""Limits on length, as skills word them."""

import re

from skillcov import late

_LIMIT = late.pattern(r"\b(\d{2,3})[ -]?(?:char(?:acter)?s?|columns?|max)\b")


def length_limit(words: str) -> int | None:
    """The most characters allowed. "Under 72" is read as "at most 72", as most authors mean it."""
    found = _LIMIT.findall(words)
    return int(found[0]) if len(found) == 1 and not re.search(r"at least|minimum|\d ?[-–] ?\d", words) else None
