"""95% intervals."""

from math import sqrt

Z = 1.959963984540054


def wilson(count: int, total: int) -> tuple[float, float]:
    """Wilson's score interval for a proportion, as fractions of 1. With no trial anything is possible."""
    if not total:
        return 0.0, 1.0
    centre = count + Z**2 / 2
    spread = Z * sqrt(count * (total - count) / total + Z**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z**2) for sign in (-1, 1))
    return low if count else 0.0, high if count < total else 1.0
