"""What a labeller is shown: a sample of pairs, and views of a trace that owe nothing to the judge."""

from skillcov.judging.audit.reading import TraceView
from skillcov.judging.audit.sample import sample_pairs

__all__ = ["TraceView", "sample_pairs"]
