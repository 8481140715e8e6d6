"""Whether skills were well chosen, judged from words alone: no model, no download."""

from skillcov.judging.selection.selector import Selected, Selector

__all__ = ["Selected", "Selector"]
