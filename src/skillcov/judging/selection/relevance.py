"""How well each skill of a pool fits a request: the cosine of their terms, read beside that of its kin."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from math import hypot, log, sqrt

from skillcov.judging.selection.profiles import Profile, Request
from skillcov.judging.selection.terms import weigh

FITS = 0.06
"""The least score of a fitting skill."""
UNRELATED = 0.03
"""Below this score the shared words are chance."""

_PLAIN = 0.1  # a higher score of another skill says no more about this one
_KIN = 3
_UNSEEN_SKILLS = 20  # keeps rarity meaningful in a pool of one or three
# A text of few terms is measured as if it had these lengths besides, or one chance word would make a match.
_SHORT_REQUEST = 2.0
_SHORT_SKILL = 8.0


class Pool:
    def __init__(self, skills: Sequence[Profile]) -> None:
        self.skills = {skill.name: skill for skill in skills}
        spread = Counter(term for skill in skills for term in skill.weights)
        size = len(skills) + _UNSEEN_SKILLS
        self._rarity = {term: sqrt(log(size / count) / log(size)) for term, count in spread.items()}
        self._vectors: dict[str, dict[str, float]] = {}
        self._postings: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for skill in skills:
            vector = {term: weight * self._rarity[term] for term, weight in skill.weights.items()}
            length = hypot(_SHORT_SKILL, *vector.values())
            self._vectors[skill.name] = vector = {term: weight / length for term, weight in vector.items()}
            for term, weight in vector.items():
                self._postings[term].append((skill.name, weight))
        self._kin = cache(self._most_alike)

    def scores(self, request: Request) -> dict[str, float]:
        """From 0 to about 1, for the skills that share a term with the request."""
        rarity = self._rarity
        vector = {term: weight * rarity.get(term, 1) for term, weight in request.weights.items()}
        for term, count in request.counts.items():
            if term in rarity and " " in term:
                vector[term] = weigh(term, count) * rarity[term]
        length = hypot(_SHORT_REQUEST, *vector.values())
        return {name: product / length for name, product in self._products(vector).items()}

    def stands_out(self, name: str, scores: dict[str, float]) -> bool:
        """Whether a skill fits, given how all the skills scored.

        A task often needs several skills of a family and spells out only one, whereas a chance match leaves the
        skill's kin cold. So the skill gains or loses by how its kin score against the best of the also-rans.
        """
        best = nlargest(_KIN + 1, scores.values())
        also_ran = min(max([UNRELATED, *best[_KIN:]]), _PLAIN)  # a small pool has none, so chance stands in
        kin = sum(min(scores.get(other, 0), _PLAIN) for other in self._kin(name)) / _KIN
        return scores[name] + kin - also_ran >= FITS

    def shared_terms(self, request: Request, name: str) -> list[str]:
        """The telling terms of both, the weightiest first."""
        vector = self._vectors[name]
        shared = vector.keys() & request.telling
        return sorted(shared, key=lambda term: (-vector[term] * request.weights[term], term))

    def _most_alike(self, name: str) -> list[str]:
        alike = self._products(self._vectors[name])
        return nlargest(_KIN, alike.keys() - {name}, key=lambda other: (alike[other], other))

    def _products(self, vector: dict[str, float]) -> dict[str, float]:
        products: dict[str, float] = defaultdict(float)
        for term, weight in vector.items():
            for name, other in self._postings.get(term, ()):
                products[name] += weight * other
        return products
