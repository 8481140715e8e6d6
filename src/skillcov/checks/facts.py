"""What a test can find in a run, and the reasons to be unsure of it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from skillcov.model.activity import Success


class Doubt(NamedTuple):
    """`no_evidence` when the record is too thin for any judge; `unjudged` when a better reader might decide."""

    verdict: Literal["no_evidence", "unjudged"]
    reason: str


UNFINISHED = Doubt("no_evidence", "the run did not finish, or its record is cut short")
INCOMPLETE = Doubt("no_evidence", "part of the record is missing")
NO_SUBAGENT = Doubt("unjudged", "a subagent ran and its record is missing")
NO_ARGUMENTS = Doubt("no_evidence", "the record does not hold the tool calls' arguments")
NO_OUTPUTS = Doubt("no_evidence", "the record does not hold the tool calls' results")
NO_TEXT = Doubt("no_evidence", "the record does not hold what was written")
NO_REQUEST = Doubt("no_evidence", "the record does not hold the request")
UNPARSED = Doubt("unjudged", "a command or tool call could not be read with certainty")
INDIRECT = Doubt("unjudged", "it may have been done by a script or another program")
MAYBE_NOT_RUN = Doubt("unjudged", "the command may not have run")
SUCCESS_UNKNOWN = Doubt("unjudged", "the record does not tell whether the command succeeded")
REWRITTEN = Doubt("unjudged", "the text may have been changed afterwards")
INHERITED = Doubt("unjudged", "the code may have been there before the agent's edit")
QUOTED = Doubt("unjudged", "it appears only inside a string")
UNUSED = Doubt("unjudged", "the value is defined but perhaps never used")
REFUSED = Doubt("unjudged", "the agent tried the command, and the harness refused it")
NAMESAKE = Doubt("unjudged", "a file of that name was used, but in another folder")
NO_EFFECT = Doubt("unjudged", "the file was left empty, removed again or perhaps not written")
FAILED_SINCE = Doubt("unjudged", "the prerequisite succeeded once, and then failed")
OTHER_ACTOR = Doubt("unjudged", "it was done outside the subagent that loaded the skill")

NOWHERE = -1
"""The position of a fact that is no event, and is never cited."""


class Fact(Struct, frozen=True, gc=False):
    """One thing that happened."""

    event: int
    position: int
    text: str
    """What filters look at, and what is quoted."""
    success: Success = "ok"
    doubt: Doubt | None = None
    path: str = ""
    hidden: bool = False
    """The record does not show `text`, so a filter on it might go either way."""
    other: "Fact | None" = None
    """What it came after or before, to be cited with it."""

    @property
    def place(self) -> tuple[int, int]:
        return self.event, self.position
