"""How well each skill of a pool fits a request."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import hypot, log

from skillcov.judging.selection.terms import EVERYDAY_WEIGHT, count_terms, is_everyday, words
from skillcov.model.skill import Skill


class Pool:
    def __init__(self, skills: Sequence[Skill]) -> None:
        counts = [count_terms(words(f"{s.name} {s.description} " * 3 + s.text)) for s in skills]
        spread = Counter(term for terms in counts for term in terms)
        size = len(skills) + 20
        self._weights = {t: log(size / n) * (EVERYDAY_WEIGHT if is_everyday(t) else 1) for t, n in spread.items()}
        self._postings = defaultdict(list)
        for skill, terms in zip(skills, counts, strict=True):
            vector = self._vector(terms)
            for term, weight in vector.items():
                self._postings[term].append((skill.name, weight))

    def _vector(self, terms: dict[str, int]) -> dict[str, float]:
        vector = {t: (1 + log(n)) * self._weights.get(t, 3) for t, n in terms.items()}
        length = hypot(*vector.values())
        return {t: weight / length for t, weight in vector.items()}

    def scores(self, text: str) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for term, weight in self._vector(count_terms(words(text))).items():
            for name, other in self._postings.get(term, ()):
                scores[name] += weight * other
        return scores
