"""Making text from traces and skills safe to store, show or send."""

import re
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

MASK = "[masked]"

_Value = TypeVar("_Value")

_NAME = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|pass(?:w(?:or)?d|phrase)|credential)"
_START = r"[^\s\"'`,;&\\$<{(\[=]"  # a variable or a placeholder is no secret
_VALUE = r"[^\s\"'`,;&\\(\[]"
# In each pattern the last group is the secret.
_SECRETS = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z))",
    r"\b((?:sk|rk)[-_](?:live_|test_)?[A-Za-z0-9_-]{20,})",
    r"\b((?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-|xox[abeprs]-|gsk_|xai-|ya29\.)[A-Za-z0-9_-]{16,})",
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,})",
    r"\b(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
    r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
    r"(?i:authorization\\?[\"']?\s*[:=]\s*\\?[\"']?(?:basic|token)|\bbearer)\s+([A-Za-z0-9._~+/=-]{12,})",
    r"://[^\s/:@]*:([^\s/@]{3,})@",
    r"\bcurl\s[^\n]*?(?:-u|--user)[ =][\"']?[^\s:]+:([^\s\"']{3,})",
    rf"(?:\b(?:sshpass|login)(?: [^\n;&|]*?)? -p ?|\b(?:mysql|mariadb)[^\n;&|]*? -p)[\"']?({_START}{_VALUE}{{3,}})",
    rf"(?:_(?:PASS|PWD|PAT|AUTH)=|_(?:authToken|auth|password) )[\"']?({_START}{_VALUE}{{5,}})",
    r"(?:\bAccountKey=|[?&](?:sig|X-Amz-Signature)=|(?i:\bcookie): [\w-]+=)([\w%+/=.-]{16,})",
    rf"(?i:{_NAME})\\?[\"']?\s*[:=]\s*\\?[\"']({_START}[^\s\"'\\]{{5,}})",
    rf"(?:(?i:{_NAME})=|(?i:--{_NAME}) |(?i:password): )({_START}{_VALUE}{{5,}}[(\[]?)",
    rf"(?i:{_NAME})(?:: | = )({_START}(?:{_VALUE}{{6,}}[0-9]{_VALUE}*|{_VALUE}*[0-9]{_VALUE}{{6,}})[(\[]?)",
)
_TOO_SHORT = 7  # for any of the patterns
_SHORT = 100  # names and reasons, which come up again and again
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@cache
def _secret_pattern() -> Any:
    import re2

    return re2.compile("|".join(f"(?:{pattern})" for pattern in _SECRETS).encode())


def mask(text: str) -> str:
    """`text` with keys, tokens and passwords replaced. The number of lines stays, so that spans still hold."""
    safe = _mask_short(text) if len(text) <= _SHORT else _mask(text)
    return text if safe == text else safe


def _mask(text: str) -> str:
    data = text.encode(errors="replace")
    if not _secret_pattern().search(data):
        return text if text.isascii() else data.decode()
    parts, done = [], 0
    for match in _secret_pattern().finditer(data):
        start, end = match.span(match.lastindex)
        if data[end - 1] in b"([":  # `token=read_token()` is code
            continue
        parts += [data[done:start], MASK.encode(), b"\n" * data.count(b"\n", start, end)]
        done = end
    return b"".join([*parts, data[done:]]).decode(errors="replace")


_mask_short = lru_cache(maxsize=4096)(_mask)


def masked(value: _Value) -> _Value:
    """A copy of a value of the model with every text in it masked."""
    result: object = value
    if isinstance(value, str):
        result = mask(value) if len(value) > _TOO_SHORT or not value.isascii() else value
    elif isinstance(value, (tuple, list)):
        result = type(value)(map(masked, value))
    elif isinstance(value, dict):
        result = {masked(key): masked(item) for key, item in value.items()}
    elif isinstance(value, Struct):
        fields = structs.asdict(value).items()
        result = structs.replace(value, **{name: masked(item) for name, item in fields if item})
    return cast("_Value", result)


def printable(text: str) -> str:
    """`text` without the characters that a terminal would obey or XML would refuse. Tabs and line ends stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def excerpt(text: str, width: int = 160) -> str:
    """One masked, printable line of at most `width` characters."""
    # Mask before the last cut: half a secret is no longer recognised.
    start = text.lstrip()[: width * 4 + 400]
    line = one_line(mask(start))
    return line if len(line) <= width else line[: width - 1] + "…"
