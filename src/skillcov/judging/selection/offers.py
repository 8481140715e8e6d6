"""The skills that a run could choose from, indexed once for each catalog."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from skillcov.judging.selection.mentions import Mention, mention
from skillcov.judging.selection.profiles import Profile, Request
from skillcov.judging.selection.relevance import Pool
from skillcov.judging.selection.terms import words
from skillcov.model.load import Load
from skillcov.model.skill import Skill
from skillcov.model.trace import Trace
from skillcov.skills import by_any_name, plain_name
from skillcov.skills.frontmatter import split_frontmatter

_Entries = tuple[tuple[str, str], ...]


class Offers:
    """A pool, with the names by which a request can call on its skills."""

    def __init__(self, skills: Sequence[tuple[Profile, frozenset[str]]]) -> None:
        self.pool = Pool([profile for profile, _ in skills])
        self._names = {profile.name: names for profile, names in skills}
        self._by_first_word: dict[str, list[str]] = {}
        for profile, names in skills:
            # A name in a script without spaces is no word of its own, so it is always looked for.
            for first in {"".join(words(name)[:1]) if name.isascii() else "" for name in names}:
                self._by_first_word.setdefault(first, []).append(profile.name)

    def mentions(self, request: Request) -> dict[str, Mention]:
        firsts = self._by_first_word.keys() & {"", *request.words}
        text = request.text.casefold()
        candidates = sorted({skill for first in firsts for skill in self._by_first_word[first]})
        present = (skill for skill in candidates if any(name in text for name in self._names[skill]))
        return {skill: said for skill in present if (said := mention(text, self._names[skill]))}


class Library:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._skills = skills
        self._given = by_any_name(skills)
        self._profile = lru_cache(maxsize=len(skills) + 4096)(Profile)
        self._offers = lru_cache(maxsize=64)(self._index)
        self._alone = lru_cache(maxsize=1024)(self._single)

    def key(self, name: str) -> str:
        """Equal for all the names of one skill."""
        plain = plain_name(name)
        return plain_name(self._given[plain].name) if plain in self._given else plain

    def names(self, name: str) -> frozenset[str]:
        skill = self._given.get(plain_name(name))
        return frozenset(map(plain_name, (skill.name, *skill.aliases) if skill else (name,)))

    def offered(self, trace: Trace) -> Offers | None:
        """None when neither the trace nor the user says what was on offer."""
        rejected = frozenset(self.key(rejection.name) for rejection in trace.rejected)
        if trace.catalog is not None:
            return self._offers(tuple([(offer.name, offer.description) for offer in trace.catalog]), rejected)
        return self._offers(None, rejected) if self._skills else None

    def loaded(self, trace: Trace, load: Load) -> Pool:
        """A pool of the one skill that `load` was for, as far as it is known."""
        if plain_name(load.skill) in self._given:
            return self._alone(load.skill, "", "")
        key = plain_name(load.skill)
        description = next((offer.description for offer in trace.catalog or () if plain_name(offer.name) == key), "")
        return self._alone(load.skill, description, load.body)

    def _single(self, name: str, description: str, text: str) -> Pool:
        if skill := self._given.get(plain_name(name)):
            return Pool([self._of_given(skill, "")])
        return Pool([self._profile(name, description, _body(text, split_frontmatter(text)[1]))])

    def _of_given(self, skill: Skill, listed_description: str) -> Profile:
        description = f"{skill.description or listed_description} {skill.frontmatter.get('when_to_use') or ''}"
        return self._profile(skill.name, description.strip(), _body(skill.text, skill.body_line))

    def _index(self, catalog: _Entries | None, rejected: frozenset[str]) -> Offers:
        entries: Iterable[tuple[str, str]] = ((s.name, "") for s in self._skills) if catalog is None else catalog
        profiles: dict[str, Profile] = {}
        for name, description in entries:
            key = self.key(name)
            skill = self._given.get(key)
            if not key or key in rejected or key in profiles or (skill and only_for_users(skill)):
                continue
            short = name.rpartition(":")[2]
            profiles[key] = self._of_given(skill, description) if skill else self._profile(short, description, "")
        return Offers([(profile, self.names(key)) for key, profile in profiles.items()])


def _body(text: str, first_line: int) -> str:
    return text.split("\n", first_line - 1)[-1]


def only_for_users(skill: Skill) -> bool:
    fields = {key.lower().replace("_", "-"): value for key, value in skill.frontmatter.items()}
    return str(fields.get("disable-model-invocation")).lower() in ("true", "yes", "on", "1")
