"""Instructions that no record of a run could show to be followed or broken."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillcov.constraints.extraction import extract_constraints
from skillcov.constraints.lint.findings import Finding
from skillcov.masking import excerpt
from skillcov.model.skill import Skill

_IN_THE_MIND = re.compile(
    r"(?:not |never |first |\w+ly )?(?:think|understand|consider(?! \w+ing\b)|remember|know|believe|trust|reflect on"
    r"|ponder"
    r"|reali[sz]e|forget|pay (?:close )?attention|(?:bear|keep) \w* ?in mind|be (?:aware|mindful|careful|thoughtful))\b"
)
_NO_MEASURE = re.compile(
    r"(?:use (?:the |its |good |best |own )*(?:judge?ment|common sense)|do the best|try (?:the best|hard)\w*"
    r"|follow (?:\w+ )?best practices|be (?:smart|creative|thorough|helpful|sensible|pragmatic|diligent)"
    r"|\w+ (?:\w+ ){1,2}(?:appropriately|properly|correctly|wisely|sensibly|carefully|well))$"
)
# With one of these the instruction names something that a record can show after all.
_CONCRETE = re.compile(r"[`\d]|: | by \w+ing| (?:and|then) (?:run|write|read|ask|report|check|add|use|say)\b")


def unobservable_instructions(skill: Skill) -> Iterator[Finding]:
    for constraint in extract_constraints(skill, with_advice=True):
        if _CONCRETE.search(constraint.shall):
            continue
        if _IN_THE_MIND.match(constraint.shall):
            fault = "happens only in the agent's mind. Say what to run, read, write or report."
        elif _NO_MEASURE.match(constraint.shall):
            fault = "has no measure. Say what doing it right looks like."
        else:
            continue
        file = Path(skill.path).parent / constraint.file if constraint.file else skill.path
        yield Finding.of("unobservable", file, constraint.spans[0][0], f'"{excerpt(constraint.shall, 80)}" {fault}')
