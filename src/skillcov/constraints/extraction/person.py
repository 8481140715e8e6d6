"""The skill says "you" to the agent, and a constraint speaks about it."""

import re

from skillcov import late
from skillcov.constraints.extraction.lexicon import is_verb, third_person, words

_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^”]*”"
_PRONOUNS = {"your own": "its own", "yourself": "itself", "your": "the"}
_PRONOUN = late.pattern(rf"{_QUOTED}|(?<!\S)(?:{'|'.join(_PRONOUNS)})(?![\w/-])")
_SUBJECT = late.pattern(
    rf"{_QUOTED}|(?P<lead>^|\b(?:if|when|whenever|unless|until|before|after|once|while|where|what|that|as|and|or) )"
    r"[Yy]ou(?P<adverb> (?:just|only|also|already|still|(?!apply|supply|reply|multiply)[a-z]{3,}ly))?"
    r"(?P<verb>['’]\w+| do not| [a-z'’]+)\b"
    r"(?:(?P<joint> and | or )(?P<second>[a-z]+)\b)?"
)
_IRREGULAR = {"are": "is", "'re": "is", "'ve": "has", "'ll": "will", "'d": "would", "were": "was"}
_IRREGULAR |= {"don't": "does not", "do not": "does not", "aren't": "is not", "haven't": "has not"}
_STATES = words("need want have know see encounter hit notice care")


def about_the_agent(text: str) -> str:
    text = _SUBJECT.sub(_as_subject, text)
    return _PRONOUN.sub(lambda match: _PRONOUNS.get(match[0], match[0]), text).strip()


def as_clause(condition: str) -> str:
    """A condition as what follows "When"."""
    being = re.match(r"(?i)you(?: are|['’]re) (\w+ing\b.*)", condition)
    return being[1] if being else _SUBJECT.sub(_as_subject, condition)


def _as_subject(match: re.Match[str]) -> str:
    if not match["verb"]:
        return match[0]
    second = match["joint"] + _agreeing(match["second"]) if match["joint"] else ""
    return f"{match['lead']}the agent{match['adverb'] or ''} {_agreeing(match['verb'].strip())}{second}"


def _agreeing(verb: str) -> str:
    return _IRREGULAR.get(verb.replace("’", "'")) or (third_person(verb) if is_verb(verb) or verb in _STATES else verb)
