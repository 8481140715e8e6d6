"""Counts, and the ranges that they give. There is no single score here that an unjudged item could hide in."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from skillcov.model.results import Level, Verdict

State = Literal["held", "failed", "incomplete"]

LEVEL_FLOORS: dict[Level, int] = {"fully": 100, "mostly": 75, "partially": 50, "minimally": 25, "not": 0}
LEVEL_NAMES: dict[Level, str] = {level: f"{level.capitalize()} Followed" for level in LEVEL_FLOORS}


class Share(Struct, frozen=True):
    """Between `sure` and `possible` out of `total`: unjudged items counted first against, then for."""

    sure: int
    possible: int
    total: int

    @classmethod
    def exactly(cls, count: int, total: int) -> "Share":
        return cls(count, count, total)

    def __add__(self, other: "Share") -> "Share":
        return Share(self.sure + other.sure, self.possible + other.possible, self.total + other.total)

    @property
    def low(self) -> float | None:
        """In percent; None when there is nothing to measure."""
        return 100 * self.sure / self.total if self.total else None

    @property
    def high(self) -> float | None:
        return 100 * self.possible / self.total if self.total else None

    def at_least(self, percent: float) -> State:
        needed = Fraction(str(percent)) * self.total / 100
        if self.total and self.sure >= needed:
            return "held"
        return "failed" if self.possible < needed else "incomplete"

    def __str__(self) -> str:
        """Rounded down, so that a near miss never shows as 100% or as a threshold; `n/a` when empty."""
        if not self.total:
            return "n/a"
        counts = sorted({self.sure, self.possible})
        digits = 0
        while True:
            steps = [count * 100 * 10**digits // self.total for count in counts]
            if len({0, *steps}) == len({0, *counts}):  # what differs, from zero too, must look different
                return "–".join(f"{step / 10**digits:.{digits if step else 0}f}" for step in steps) + "%"
            digits += 1


NOTHING = Share(0, 0, 0)


def total(shares: Iterable[Share]) -> Share:
    sure = possible = whole = 0
    for share in shares:
        sure += share.sure
        possible += share.possible
        whole += share.total
    return Share(sure, possible, whole)


class Rating(Struct, frozen=True):
    """The five-level scale, at both ends of the range."""

    low: Level
    high: Level

    @property
    def scores(self) -> tuple[float, float]:
        return LEVEL_FLOORS[self.low] / 100, LEVEL_FLOORS[self.high] / 100

    def __str__(self) -> str:
        if self.low == self.high:
            return LEVEL_NAMES[self.low]
        return f"{LEVEL_NAMES['not'] if self.low == 'not' else self.low.capitalize()} to {LEVEL_NAMES[self.high]}"


class Tally(Struct, frozen=True):
    followed: int = 0
    violated: int = 0
    not_triggered: int = 0
    no_evidence: int = 0
    unjudged: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Tally":
        counts: Counter[str] = Counter([verdict.verdict for verdict in verdicts])
        return cls(**counts)

    @property
    def covered(self) -> int:
        return self.followed + self.violated

    @property
    def undecided(self) -> int:
        return self.no_evidence + self.unjudged

    @property
    def pairs(self) -> int:
        return self.covered + self.not_triggered + self.undecided

    @property
    def pair_coverage(self) -> Share:
        return Share(self.covered, self.covered + self.unjudged, self.pairs)

    @property
    def judged(self) -> Share:
        return Share.exactly(self.covered + self.not_triggered, self.pairs)

    @property
    def following(self) -> Share:
        """A thinner record must never rate better, so an evidence gap widens this just as an unjudged pair does."""
        if not self.covered:
            return NOTHING
        return Share(self.followed, self.followed + self.undecided, self.covered + self.undecided)

    @property
    def rating(self) -> Rating | None:
        share = self.following
        if not share.total:
            return None
        low, high = (
            next(level for level, floor in LEVEL_FLOORS.items() if count * 100 >= floor * share.total)
            for count in (share.sure, share.possible)
        )
        return Rating(low, high)

    def __str__(self) -> str:
        known = f"{self.followed:,} of {self.covered:,} decided rules followed" if self.covered else "no rule exercised"
        return f"{known}; {self.undecided:,} undecided" if self.undecided else known
