"""Find recorded runs and read them into traces. Only this package knows vendors."""

from skillcov.traces.finding import find
from skillcov.traces.local import local_logs
from skillcov.traces.reading import read
from skillcov.traces.source import Found, Reading, ReadOptions, Source

__all__ = ["Found", "ReadOptions", "Reading", "Source", "find", "local_logs", "read"]
