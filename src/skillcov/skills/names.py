"""Comparing the names of skills."""

import unicodedata


def plain_name(name: str) -> str:
    """`name` without its plugin prefix and case-folded: the key by which names are compared."""
    return unicodedata.normalize("NFKC", name).rpartition(":")[2].strip().casefold()
