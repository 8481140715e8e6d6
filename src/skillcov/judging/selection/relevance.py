"""How well each skill of a pool fits a request: the cosine of their terms, helped by the skills that resemble it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import hypot, log, sqrt

from skillcov.judging.selection.profiles import Profile, Request
from skillcov.judging.selection.terms import salience

FITS = 0.1
"""The least score of a fitting skill, to which comes `RIVALRY` times the best skill's score."""
RIVALRY = 0.1
UNRELATED = 0.04
"""Below this score the shared words are chance."""

_UNSEEN_SKILLS = 20  # keeps rarity meaningful in a pool of one or three
# A text of few terms is measured as if it had these lengths besides, or one chance word would make a match.
_SHORT_REQUEST = 2.0
_SHORT_SKILL = 8.0
_NAME_BONUS = 0.07  # for a request that holds every word of the name; it counts for less in a long one
_LEADERS = 3


class Pool:
    def __init__(self, skills: Sequence[Profile]) -> None:
        self.skills = {skill.name: skill for skill in skills}
        spread = Counter(term for skill in skills for term in skill.weights)
        size = len(skills) + _UNSEEN_SKILLS
        self._rarity = {term: sqrt(log(size / count) / log(size)) for term, count in spread.items()}
        self._vectors: dict[str, dict[str, float]] = {}
        self._postings: dict[str, list[tuple[str, float]]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)
        for skill in skills:
            for term in skill.name_terms:
                self._named[term].append(skill.name)
            vector = {term: weight * self._rarity[term] for term, weight in skill.weights.items()}
            length = hypot(_SHORT_SKILL, *vector.values())
            self._vectors[skill.name] = vector = {term: weight / length for term, weight in vector.items()}
            for term, weight in vector.items():
                self._postings[term].append((skill.name, weight))
        self._resembling = cache(lambda name: self._products(self._vectors[name]))

    def scores(self, request: Request) -> dict[str, float]:
        """From 0 to about 1, for the skills that share a term with the request."""
        rarity = self._rarity
        vector = {term: weight * rarity.get(term, 1) for term, weight in request.weights.items()}
        for term, count in request.counts.items():
            if term in rarity and " " in term:
                vector[term] = (1 + log(count)) * salience(term) * rarity[term]
        length = hypot(_SHORT_REQUEST, *vector.values())
        scores = {name: product / length for name, product in self._products(vector).items()}
        for name in {name for term in request.weights.keys() & self._named.keys() for name in self._named[term]}:
            if name in scores and request.spells_out(self.skills[name]):
                scores[name] += _NAME_BONUS / sqrt(length)
        return scores

    def fitting(self, scores: dict[str, float]) -> list[str]:
        """Best first. A task often needs several skills of one family, of which the request spells out only one."""
        ranked = sorted((name for name, score in scores.items() if score >= UNRELATED), key=lambda n: -scores[n])
        if not ranked:
            return []
        needed = FITS + RIVALRY * scores[ranked[0]]
        leaders = [(name, scores[name], self._resembling(name)) for name in ranked[:_LEADERS] if scores[name] >= FITS]

        def support(name: str) -> float:
            return max((score * alike.get(name, 0) for other, score, alike in leaders if other != name), default=0)

        return [name for name in ranked if scores[name] + support(name) >= needed]

    def shared_terms(self, request: Request, name: str) -> list[str]:
        """The telling terms of both, the weightiest first."""
        vector = self._vectors[name]
        shared = vector.keys() & request.telling
        return sorted(shared, key=lambda term: (-vector[term] * request.weights[term], term))

    def _products(self, vector: dict[str, float]) -> dict[str, float]:
        products: dict[str, float] = defaultdict(float)
        for term, weight in vector.items():
            for name, other in self._postings.get(term, ()):
                products[name] += weight * other
        return products
