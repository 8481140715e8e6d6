"""95% intervals. The bootstrap is seeded, so the same results always give the same report."""

import random
import sys
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import ceil, floor, sqrt
from operator import mul

from msgspec import Struct

from skillcov.analysis.shares import Share

Z = 1.959963984540054
SEED = 0
RESAMPLES = 1000
FEWEST_UNITS = 5
"""Resampling fewer says more about the arithmetic than about the data."""
MOST_UNITS = 200
"""More are dealt at random into this many groups, whose sums vary as the units' do, and the groups are resampled."""

_Counts = tuple[int, ...]


class Interval(Struct, frozen=True):
    """In percent. It runs from the bad end of a range to the good end, so it holds what was left unjudged too."""

    low: float
    high: float
    unit: str
    """What was taken as drawn at random, in the plural."""

    def __str__(self) -> str:
        return f"{floor(self.low)}–{ceil(self.high)}%"


def wilson(count: int, total: int) -> tuple[float, float]:
    """Wilson's score interval for a proportion, as fractions of 1. With no trial anything is possible."""
    if not total:
        return 0.0, 1.0
    centre = count + Z**2 / 2
    spread = Z * sqrt(count * (total - count) / total + Z**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z**2) for sign in (-1, 1))
    return low if count else 0.0, high if count < total else 1.0


def wilson_around(share: Share, unit: str) -> Interval:
    """From below the bad end of the range to above the good end."""
    return Interval(100 * wilson(share.sure, share.total)[0], 100 * wilson(share.possible, share.total)[1], unit)


def bootstrap(shares: Iterable[Share], unit: str) -> Interval | None:
    """The percentile interval of the sum of `shares`. None when there are too few."""
    units = sorted((share.sure, share.possible, share.total) for share in shares if share.total)
    return _bootstrap(tuple(units), unit) if len(units) >= FEWEST_UNITS else None


def bootstrap_change(pairs: Iterable[tuple[Share, Share]], unit: str) -> Interval | None:
    """The interval of after minus before, in points. A pair is drawn as one, and either side may be empty."""
    units = sorted((a.sure, a.possible, a.total, b.sure, b.possible, b.total) for a, b in pairs if a.total or b.total)
    if min(sum(bool(counts[side]) for counts in units) for side in (2, 5)) < FEWEST_UNITS:
        return None
    draws = [draw for draw in zip(*_resampled_sums(units), strict=True) if draw[2] and draw[5]]
    lows = [sure / total - old / old_total for _, old, old_total, sure, _, total in draws]
    highs = [possible / total - old / old_total for old, _, old_total, _, possible, total in draws]
    return _percentiles(lows, highs, -1, len(units), unit)


@lru_cache(maxsize=4096)
def _bootstrap(units: tuple[_Counts, ...], unit: str) -> Interval:
    sure, possible, totals = _resampled_sums(units)
    lows, highs = ([a / b for a, b in zip(counts, totals, strict=True)] for counts in (sure, possible))
    return _percentiles(lows, highs, 0, len(units), unit)


def _percentiles(lows: list[float], highs: list[float], least: int, count: int, unit: str) -> Interval:
    lows.sort()
    highs.sort()
    tail = len(lows) // 40
    low, high = lows[tail], highs[-1 - tail]
    # Units that are all alike resample to one value, which would claim certainty. This share may yet be unlike them.
    unseen = wilson(0, count)[1]
    if lows[-1] - lows[0] < 1e-12:
        low -= unseen * (low - least)
    if highs[-1] - highs[0] < 1e-12:
        high += unseen * (1 - high)
    return Interval(round(100 * low, 9), round(100 * high, 9), unit)


def _resampled_sums(units: Sequence[_Counts]) -> list[Sequence[int]]:
    """For each column of the units, its sum in every resample."""
    if len(units) > MOST_UNITS:
        dealt = list(units)
        random.Random(SEED).shuffle(dealt)
        units = [tuple(map(sum, zip(*dealt[start::MOST_UNITS], strict=True))) for start in range(MOST_UNITS)]
    weights = _weights(len(units))
    packed = (sum(map(mul, column, weights)) for column in zip(*units, strict=True))
    return [array("Q", number.to_bytes(8 * RESAMPLES, sys.byteorder)) for number in packed]


@cache
def _weights(count: int) -> tuple[int, ...]:
    """How often each unit is drawn in each resample, 64 bits a resample: one multiplication then serves them all."""
    chance = random.Random(SEED)
    drawn = [[0] * RESAMPLES for _ in range(count)]
    for resample in range(RESAMPLES):
        for times in chance.choices(drawn, k=count):
            times[resample] += 1
    return tuple(int.from_bytes(array("Q", times).tobytes(), sys.byteorder) for times in drawn)
