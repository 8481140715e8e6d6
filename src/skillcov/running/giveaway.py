"""Whether a case gives a rule's behaviour away. An agent that is told what to do shows nothing about the skill."""

import re

from skillcov.judging.selection.terms import terms_of, words
from skillcov.model.skill import Constraint

_CODE = re.compile(r"`([^`\n]+)`")
_TOKEN = re.compile(r"[\w./-]+")
_TELLING = re.compile(r"^--?\w|\w[._]\w")
"""A flag, a file's name or an identifier."""
_RUN_OF_TERMS = 4
_SHARE_OF_TERMS = 0.75


def condition_of(constraint: Constraint) -> str:
    """What has to happen for the rule to apply. Where the wording is silent, the rule's check may name a command."""
    when = (constraint.check or {}).get("when")
    command = when.get("run") if isinstance(when, dict) and len(when) == 1 else when
    return constraint.when or (f"running `{command}`" if isinstance(command, str) else "")


def giveaway(text: str, constraint: Constraint, *, wording: bool = True) -> str:
    """The part of the behaviour that `text` holds, or nothing. What the condition itself names is no secret.

    Without `wording`, only the rule's words in a row count: an input file may well hold a name that the rule is about.
    """
    condition = condition_of(constraint)
    said, known = _terms(text), set(_terms(condition))
    if wording:
        flat_text, flat_condition = _flat(text), _flat(condition)
        for code in _CODE.findall(constraint.shall):
            tokens = (token.rpartition("/")[2].rstrip(".") for token in _TOKEN.findall(code))
            for part in (code, *filter(_TELLING.search, tokens)):
                if _holds(flat_text, _flat(part)) and not _holds(flat_condition, _flat(part)):
                    return str(part)
    behaviour = _terms(constraint.shall)
    runs = set(_runs(said))
    if any(run in runs and not known.issuperset(run) for run in _runs(behaviour)):
        return constraint.shall
    secret = set(behaviour) - known
    if wording and len(secret) > 1 and len(secret.intersection(said)) >= _SHARE_OF_TERMS * len(secret):
        return constraint.shall
    return ""


def _flat(text: str) -> str:
    return " ".join(text.replace("`", "").casefold().split())


def _holds(text: str, part: str) -> bool:
    return bool(part) and re.search(rf"(?<![\w-]){re.escape(part)}(?![\w-])", text) is not None


def _terms(text: str) -> list[str]:
    return [term for word in words(text) for term in terms_of(word)]


def _runs(terms: list[str]) -> list[tuple[str, ...]]:
    return [tuple(terms[start : start + _RUN_OF_TERMS]) for start in range(len(terms) - _RUN_OF_TERMS + 1)]
