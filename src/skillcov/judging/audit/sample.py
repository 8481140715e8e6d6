"""A seeded sample of pairs, stratified in proportion, so that figures from it need no weights."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256

from skillcov.judging.labels import Pair
from skillcov.model.results import NO_JUDGE, Verdict


def sample_pairs(verdicts: Iterable[Verdict], size: int, seed: int, *, decided_only: bool = False) -> list[Pair]:
    """Each judge's each verdict, and within it each skill, has its share. A larger sample holds the smaller."""

    def chance(*parts: str) -> float:
        return int.from_bytes(sha256(ascii((seed, parts)).encode()).digest()[:6]) / 2**48

    def interleaved(items: Sequence[Verdict], stratum: Callable[[Verdict], tuple[str, ...]]) -> list[Verdict]:
        """In an order of which any start holds each stratum in proportion."""
        strata = defaultdict(list)
        for item in items:
            strata[stratum(item)].append(item)
        places = []
        for name, members in sorted(strata.items()):
            start = chance(*name)
            places += [((number + start) / len(members), item) for number, item in enumerate(members)]
        return [item for _, item in sorted(places, key=lambda place: place[0])]

    pool = [v for v in verdicts if v.judge != NO_JUDGE and not (decided_only and v.verdict == "unjudged")]
    pool.sort(key=lambda v: chance("draw", v.trace, v.skill, v.constraint))
    by_skill = interleaved(pool, lambda v: (v.judge, v.verdict, v.skill))
    drawn = [(v.trace, v.skill, v.constraint) for v in interleaved(by_skill, lambda v: (v.judge, v.verdict))[:size]]
    # The drawing order would betray the verdicts. A run's pairs stay together, so that it is read once.
    return sorted(drawn, key=lambda pair: (chance("show", pair[0]), chance("show", *pair)))
