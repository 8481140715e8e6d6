"""Paths that are URLs, and how any path is shown."""

import re

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
# A password may hold an unescaped slash; a port followed by a path is no password.
_USER = r"://(?:[^/:@\s]*+:(?!\d++/)[^@\s]*+@(?:[^/\s]*@)?|[^/\s]*@)"
_QUERY = r"(://[^?\s]*+)\?\S*"


def is_url(path: str) -> bool:
    return "://" in path and bool(_SCHEME.match(path))


def shown(text: str) -> str:
    """A path or a message without the users, passwords and signed queries of URLs, or bytes that are not text."""
    if "://" in text:
        text = re.sub(_QUERY, r"\1", re.sub(_USER, "://", text))
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
