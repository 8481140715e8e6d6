"""Our own patterns, compiled when first used. Compiling them all would be a third of a short check's time."""

import re
from typing import cast


class _Pattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        # Kept on the instance, so that only the first use of each method comes here.
        self.__dict__[name] = found = getattr(re.compile(self._source, self._flags), name)
        return found


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods; the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Pattern(source, flags))
