"""The smallest set of cases that keeps the coverage."""

from collections import defaultdict
from functools import reduce
from operator import or_

from msgspec import Struct

from skillcov.analysis.run_coverage import load_coverage
from skillcov.analysis.summary import Analysis

_MOST_STEPS = 300_000
_DEEPEST = 500


class Cover(Struct, frozen=True, kw_only=True):
    keep: tuple[str, ...]
    """Case ids; for a run that belongs to no case, its path. They keep both ends of the coverage's range."""
    spare: tuple[str, ...]
    """They add no coverage, though they may test other things, such as when the skill should stay away."""
    smallest: bool
    """False when the search was cut short, so that a smaller set may exist."""


def smallest_cover(analysis: Analysis) -> Cover:
    places, width = {}, 0
    for figures in analysis.counted_skills:
        places[figures.skill.name] = width
        width += len(figures.constraints)
    covers = dict.fromkeys((trace.case or trace.path for trace in analysis.results.traces), 0)
    for load in load_coverage(analysis):
        if load.skill in places:
            covers[load.trace.case or load.trace.path] |= (load.sure | load.possible << width) << places[load.skill]
    names: dict[int, str] = {}
    for name, bits in covers.items():
        names.setdefault(bits, name)
    chosen, smallest = least_sets(list(names))
    keep = {names[bits] for bits in chosen}
    return Cover(
        keep=tuple(name for name in covers if name in keep),
        spare=tuple(name for name in covers if name not in keep),
        smallest=smallest,
    )


def least_sets(sets: list[int]) -> tuple[list[int], bool]:
    """The fewest of `sets` (of bits) with the same union, and whether that is proven. Greedy, then branch and bound."""
    everything = left = reduce(or_, sets, 0)
    best: list[int] = []
    while left:
        best.append(max(sets, key=lambda bits: (bits & left).bit_count()))
        left &= ~best[-1]
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for bits in sets:
        rest = bits
        while rest:
            holders[rest & -rest].append(bits)
            rest &= rest - 1
    rarest_first = sorted(holders, key=lambda bit: len(holders[bit]))
    steps = _MOST_STEPS if len(best) < _DEEPEST else -1

    def search(missing: int, taken: list[int], start: int) -> None:
        nonlocal best, steps
        if not missing:
            best = taken
            return
        index = next(index for index in range(start, len(rarest_first)) if rarest_first[index] & missing)
        steps -= 1 + index - start
        for bits in holders[rarest_first[index]]:
            if steps < 0 or len(taken) + 1 >= len(best):
                return
            search(missing & ~bits, [*taken, bits], index + 1)

    search(everything, [], 0)
    return best, steps >= 0
