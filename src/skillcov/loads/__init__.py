"""Which skills reached the agent, by which route, and how much of each."""

from skillcov.loads.finder import LoadFinder
from skillcov.loads.versions import missing_lines

__all__ = ["LoadFinder", "missing_lines"]
