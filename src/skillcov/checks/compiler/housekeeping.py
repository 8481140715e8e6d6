"""Demands to look at, name, delete or leave uncommitted a file that the rule names."""

from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.names import kind_of
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.work import COMMIT, STAGE, STAGE_EVERYTHING
from skillcov.checks.patterns import fixed_parts, literal

_LOOKING = ["ls", "cat", "head", "tail", "sed", "grep", "rg", "test", "stat", "find", "jq", "wc"]
_LOOK = r"^(?:first )?(?:check|inspect|verify|confirm|look (?:at|in|for))(?: that| whether| if)?(?: the)? `"


def housekeeping_demand(statement: Statement, condition: Condition) -> Demand | None:
    background = background_of(statement.skill)
    paths = [span.text for span in statement.spans if kind_of(span, background) == "path"]
    if statement.says(r"^(?:do )?(?:not|never) (?:commit|stage) `(?:,? (?:or )?`)*\.?$") and paths:
        return _uncommitted([span.text for span in statement.spans])
    if statement.says(r"^(?:delete|remove) (?:it|them)\b") and condition.arose and "write" in condition.arose:
        return _deleted(condition.arose)
    if not paths or paths[0] != statement.spans[0].text or not _name(paths[0]):
        return None
    if statement.says(_LOOK):
        return _looked_at(statement, paths[0])
    if statement.says(r"^(?:name|call) it `"):
        written = {"write": "*", "matching": f"{literal(_name(paths[0]))}$"}  # also where it was removed again
        return Demand(mechanism="named file", done=written, done_reason=f"wrote `{paths[0]}`", trace=written)
    return None


def _name(path: str) -> str:
    return max(fixed_parts(path.rstrip("/").rpartition("/")[2]), key=len, default="")


def _looked_at(statement: Statement, path: str) -> Demand:
    name = _name(path)
    looked = {"any": [{"read": path}, {"run": _LOOKING, "matching": rf"[ /]{literal(name)}(?:$|[ /])"}]}
    return Demand(
        mechanism="look",
        done=looked,
        done_reason=f"looked at `{path}`",
        trace={"mention": name},
        unused={"none": {"mention": name}},
        unused_reason=f"never looked at `{path}`",
        owed=not statement.soft,
    )


def _deleted(written: Data) -> Demand | None:
    if not isinstance(written["write"], str):
        return None
    removal = {"run": ["rm", "unlink", "Remove-Item", "del"], "matching": literal(_name(written["write"]))}
    return Demand(
        mechanism="delete", done=removal, done_reason=f"deleted `{written['write']}`", trace=removal, specific=True
    )


def _uncommitted(paths: list[str]) -> Demand:
    names = "|".join(literal(path.rstrip("/")) for path in paths)
    staged = STAGE | {"matching": rf"[ /](?:{names})(?:$|[ /])"}
    return Demand(
        mechanism="uncommitted",
        breach=staged | {"ok": "maybe", "before": COMMIT},
        breach_reason="staged such a file and committed",
        done=all_of([STAGE, COMMIT, absent(staged), {"none": STAGE_EVERYTHING}]),
        done_reason="staged files by name, and none of these",
        specific=True,
    )
