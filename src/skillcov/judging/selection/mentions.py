"""Where a text names a skill, and whether it asks for it or rules it out."""

from collections.abc import Iterable
from typing import Literal

from skillcov import late

Mention = Literal["asked", "declined", "named", ""]

_REACH = 48  # characters either side of a name
_MOST_PLACES = 50
_SKILL = r"(?:skill\b|技能|スキル|스킬)"
_QUOTE = r"[`'\"*“”‘’「」]*"
_JOINED_BEFORE = late.pattern(r"[a-z0-9_.-]$|[\w.~>}]/$")
_JOINED_AFTER = late.pattern(r"[a-z0-9_/]|[-.][a-z0-9]")
_SIGIL = late.pattern(r"(?:^|[\s(\[`])(?:\$|(?P<slash>/))(?:[\w-]+:)?$")
_SKILL_BEFORE = late.pattern(rf"{_SKILL}:? ?{_QUOTE}$")
_SKILL_AFTER = late.pattern(rf"{_QUOTE} ?の?{_SKILL}")
_USE = r"(?:\b(?:us(?:e|ing)|invok(?:e|ing)|load|run|apply|follow|call|with|via|usa|utilise|nutze|verwende)|用)"
_FILLER = rf"(?: ?(?:the|your|my|our|a|la|le|el|den|{_SKILL}))* ?{_QUOTE}[$/]?(?:[\w-]+:)?$"
_USE_BEFORE = late.pattern(_USE + _FILLER)
_USE_AFTER = late.pattern(rf"{_QUOTE} ?の?(?:{_SKILL})?(?:を使|を利用|[을를] 사용)")
_NOT = r"(?:\b(?:not|never|don['’]?t|without|avoid|skip|no need (?:to|for)|instead of|sin|sans|ohne|no)|不要|不|别|勿)"
_NOT_BEFORE = late.pattern(rf"{_NOT}(?: ever)? ?使?{_USE}?{_FILLER}")
_NOT_AFTER = late.pattern(r"[^。.\n]{0,12}(?:使わ[なず]|しないで|하지 ?마)")


def mention(text: str, names: Iterable[str]) -> Mention:
    """What `text` last says of a skill. A name that is an ordinary word counts only where marked as a skill's."""
    text = text.casefold()
    said: list[tuple[int, Mention]] = []
    for name in filter(None, names):
        end = len(text)
        for _ in range(_MOST_PLACES):
            start = text.rfind(name, 0, end)
            if start < 0:
                break
            stop = start + len(name)
            if found := _reading(text[max(start - _REACH, 0) : start], name, text[stop : stop + _REACH]):
                said.append((start, found))
            end = start
    return max(said, key=lambda place: (place[1] != "named", place[0]))[1] if said else ""


def _reading(before: str, name: str, after: str) -> Mention:
    if after.startswith("/skill.md") and before.endswith("/"):
        return "named"
    if _JOINED_AFTER.match(after) or _JOINED_BEFORE.search(before):
        return ""
    sigil = _SIGIL.search(before)
    called_skill = _SKILL_AFTER.match(after) or _SKILL_BEFORE.search(before)
    if not (sigil or called_skill or "-" in name):
        return ""
    if _NOT_BEFORE.search(before) or _NOT_AFTER.match(after):
        return "declined"
    # In mid-sentence `/name` is as likely a folder or a route.
    invoked = sigil and (not sigil["slash"] or not before[: sigil.start()].strip())
    return "asked" if invoked or _USE_BEFORE.search(before) or _USE_AFTER.match(after) else "named"
