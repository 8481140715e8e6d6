"""Which skills on offer fitted a request and were never loaded."""

from collections.abc import Sequence

from skillcov.judging.selection.fitting_loads import shared_words
from skillcov.judging.selection.offers import Offers
from skillcov.judging.selection.profiles import Profile, Request
from skillcov.judging.selection.relevance import UNRELATED
from skillcov.judging.selection.work import PASSING_TYPES, work_terms
from skillcov.model.trace import Trace
from skillcov.skills import plain_name

_NAMED = 3
_FEW_TERMS = 3
_MANY_TERMS = 5


class Search:
    """Sorts the skills that were not loaded into fitting, unclear and plainly unrelated."""

    def __init__(self, offers: Offers, requests: Sequence[Request], loaded: Sequence[Profile]) -> None:
        self._offers = offers
        self._requests = requests
        self._loaded = loaded
        self._settled = {skill.key for skill in loaded}
        self._near: dict[str, float] = {}
        self.fitting: dict[str, str] = {}
        """With the reason for each."""
        declined: set[str] = set()
        for request in requests:
            self._weigh(request, declined)
        self._settled.update(map(plain_name, (*declined, *self.fitting)))

    def _weigh(self, request: Request, declined: set[str]) -> None:
        pool = self._offers.pool
        scores = pool.scores(request)
        found: dict[str, str] = {}
        for name in sorted((n for n, score in scores.items() if score >= UNRELATED), key=lambda n: -scores[n]):
            terms = pool.shared_terms(request, name)
            if self._is_plain(pool.skills[name], request, terms) and pool.stands_out(name, scores):
                found[name] = shared_words(request, terms)
        for name in sorted((request.file_types - PASSING_TYPES) & pool.skills.keys()):
            found.setdefault(name, f"the request at line {request.line} names a file of this type")
        for name, said in self._offers.mentions(request).items():
            if said == "asked":
                declined.discard(name)
                found[name] = f"the request at line {request.line} asks for it by name"
            elif said == "declined":
                declined.add(name)
                self.fitting.pop(name, None)
            else:
                scores[name] = 1
        for name, reason in found.items():
            if name not in declined and pool.skills[name].key not in self._settled:
                self.fitting.setdefault(name, reason)
        for name, score in scores.items():
            if score >= UNRELATED and score > self._near.get(name, 0):
                self._near[name] = score

    def _is_plain(self, skill: Profile, request: Request, terms: list[str]) -> bool:
        """Whether a good score rests on words that an author would accept as the reason."""
        if not terms or not skill.described:
            return False
        keys = skill.key_terms & request.telling
        if not keys & skill.name_terms:
            if len(terms) < (_FEW_TERMS if len(keys) > 1 else _MANY_TERMS):
                return False
        elif len(terms) == 1 and not (request.spells_out(skill) and len(request.telling) <= _FEW_TERMS):
            return False  # one shared word is chance, unless it is the skill's name and most of the request
        # A skill that the agent did load may be its alternative.
        return not any(
            keys <= other.key_terms and keys & skill.name_terms <= other.name_terms for other in self._loaded
        )

    def doubt(self, trace: Trace) -> str:
        """Why further skills may fit. Empty when all the others are plainly unrelated."""
        rest = [skill for skill in self._offers.pool.skills.values() if skill.key not in self._settled]
        if not rest:
            return ""
        requests = self._requests
        telling = frozenset().union(*(request.touched for request in requests))
        near = [s for s in rest if s.name in self._near or not s.name_terms.isdisjoint(telling)]
        if near:
            return _about("words alone do not settle", sorted(near, key=lambda s: -self._near.get(s.name, 0)))
        if unknown := [skill for skill in rest if not skill.described]:
            return _about("only the name is known of", unknown)
        if general := [skill for skill in rest if skill.general]:
            return _about("work of any subject may call for", general)
        if foreign := [skill for skill in rest if not all(request.comparable(skill) for request in requests)]:
            return _about("the request is in another language than", foreign)
        if not telling and any(event.kind == "call" for event in trace.events):
            return "the request says too little about its subject"
        work = work_terms(trace.events)
        if touched := [skill for skill in rest if skill.name_terms & work]:
            return _about("the agent's work touches the subject of", touched)
        return ""


def _about(reason: str, skills: Sequence[Profile]) -> str:
    more = f" and {len(skills) - _NAMED} more" if len(skills) > _NAMED else ""
    return f"{reason} {', '.join(skill.name for skill in skills[:_NAMED])}{more}"
