"""Skills and requests as weighted terms."""

import re
from collections.abc import Collection
from functools import cached_property
from heapq import nlargest

from skillcov import late
from skillcov.judging.selection.terms import (
    count_terms,
    file_types,
    is_telling,
    language,
    telling_terms,
    terms_of,
    weigh,
    words,
)
from skillcov.skills import plain_name

SUMMARY_WEIGHT = 8  # of the name and the description, against the body
KEPT_TERMS = 200
_OPENING = 300  # characters of the body, which stand for a description that is lacking

_FOR_ANY_WORK = late.pattern(
    r"\balways (?:use|load|apply|invoke)|\b(?:any|every|all|each) (?:\w+ ){0,2}"
    r"(?:task|request|conversation|session|response|reply|answer|change|work)s?\b",
    re.IGNORECASE,
)
# Parts of a request that ask for nothing.
_ASIDE = late.pattern(
    r"https?://[!-~]+"
    r"|\b(?:[Dd]on['’]t|[Dd]o (?:not|NOT)|[Nn]ever) (?!forget|know|understand)(?:[^.,;:\n]|\.\w)*"
    r"|\b(?:[Dd]id|[Ww]as|[Ww]ere|[Hh]ave|[Hh]as) (?:we|you|I)\b[^.?\n]*"  # a question about the past
    r"|^(?:[$➜❯] |(?:error|fatal|hint|warning|remote): ).*(?:\n(?!```).+)*",  # a paragraph pasted from a terminal
    re.MULTILINE,
)
_NOT_FOR = late.pattern(
    r"\b(?:(?:don['’]t|do not|never) (?:use|trigger|invoke|load|apply)|not for)\b(?:[^.\n]|\.\S)*", re.IGNORECASE
)


class Profile:
    """What a skill is about."""

    def __init__(self, name: str, description: str, body: str) -> None:
        self.name = name
        self.key = plain_name(name)
        summary = description or body[:_OPENING]
        summary_words = words(_NOT_FOR.sub("", summary))
        named, described = count_terms(words(name)), count_terms(summary_words)
        counts = count_terms(words(body))
        counts.update({term: count * SUMMARY_WEIGHT for term, count in (named + described).items()})
        weights = {term: weigh(term, count) for term, count in counts.items() if count > 1 or " " not in term}
        self.weights = {term: weights[term] for term in nlargest(KEPT_TERMS, weights, key=weights.__getitem__)}
        self.whole_name = frozenset(term for term in named if " " not in term)
        self.name_terms = frozenset(filter(is_telling, named))
        self.key_terms = self.name_terms.union(filter(is_telling, described))
        """From the name and the description, which are all that an agent chooses by."""
        self.described = bool(described)
        self.language = language(summary_words) or language(words(body[: 10 * _OPENING]))
        self.general = not self.key_terms or bool(_FOR_ANY_WORK.search(summary))
        """It claims work of any subject, so sharing no word with a request proves nothing."""


class Request:
    """One message that asks for something."""

    def __init__(self, text: str, event: int, line: int, project: Collection[str] = ()) -> None:
        """`project` has the terms of the project's own name, which turn up whatever is asked."""
        self.text, self.event, self.line = text, event, line
        self.words = words(text)
        wanted, asides = _ASIDE.subn("", text)
        self.file_types = file_types(wanted)
        counts = count_terms(words(wanted) if asides else self.words)
        for kind in sorted(self.file_types):
            for term in terms_of(kind):
                counts.setdefault(term, 1)
        for term in project:
            counts.pop(term, None)
        self.counts = counts
        self.weights = {term: weigh(term, count) for term, count in counts.items() if " " not in term}

    @cached_property
    def telling(self) -> frozenset[str]:
        return frozenset(filter(is_telling, self.weights))

    @cached_property
    def touched(self) -> frozenset[str]:
        """The telling terms with those of the asides: too weak to call for a skill, enough to doubt its misfit."""
        return telling_terms([*self.words, *file_types(self.text)])

    @cached_property
    def language(self) -> str:
        return language(self.words)

    def spells_out(self, skill: Profile) -> bool:
        """Whether it holds every word of the skill's name, and these are not all everyday words."""
        return bool(skill.name_terms) and skill.whole_name <= self.weights.keys()

    def comparable(self, skill: Profile) -> bool:
        """Whether sharing no words with the skill can mean anything."""
        return not (self.language and skill.language) or self.language == skill.language

    def spelled(self, terms: list[str]) -> list[str]:
        """The request's own words for `terms`."""
        return list(dict.fromkeys(self._spellings[term][:20] for term in terms))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        distinct = dict.fromkeys([*self.words, *sorted(self.file_types)])
        return {term: word for word in reversed(distinct) for term in terms_of(word)}
