"""Why a record cannot prove that something did not happen."""

from skillcov.model.results import TraceResult
from skillcov.model.trace import Trace


def record_gap(trace: Trace | TraceResult) -> str:
    """Why something may have happened in this run without being on record. Empty when the record is whole."""
    if trace.whole:
        return ""
    reasons = {
        "crashed": "the run crashed",
        "cut": "the record stops before the run's end",
        "interrupted": "the run was interrupted",
        "damage": "part of the record is lost",
        "calls": "its tool calls are withheld",
        "subagents": "a subagent's record is missing",
    }
    return next(reason for cause, reason in reasons.items() if cause == trace.ending or cause in trace.blind)


def absence_doubt(trace: Trace | TraceResult) -> str:
    """Why a load could have happened unseen. Empty when an absence is proven."""
    if "loads" in trace.blind:
        return f"the {trace.format} format does not record every way to load a skill"
    if "arguments" in trace.blind and "outputs" in trace.blind:
        return "the content of its tool calls is withheld"
    return record_gap(trace)
