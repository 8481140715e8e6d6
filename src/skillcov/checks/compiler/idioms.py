"""Programming idioms that a constraint names in plain words, and that have an unmistakable form in code."""

import re
from typing import NamedTuple

from skillcov import late
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of
from skillcov.checks.compiler.statement import Statement, search
from skillcov.checks.compiler.work import FORMULA


class _Idiom(NamedTuple):
    worded: str
    """Its first group, if any, takes the place of `@` in `code`."""
    code: str
    said: str
    sole: bool = False
    """There is hardly another way to write it, so code without it has left it out."""


_IDIOMS = (
    _Idiom(r"\btry[/ -](?:except|catch)\b", r"\btry\s*[:{]", "a try block", sole=True),
    _Idiom(
        r"\bround\w* (?:\w+ ){0,3}to (\d) decimal",
        r"round\((?:.*, *)?@\)|\.@f\b|toFixed\(@\)",
        "rounding to @ decimals",
        sole=True,
    ),
    _Idiom(
        r"^(?:sort|rank|order) .*\b(?:descending|highest first|largest first)",
        r"reverse *= *True|ascending *= *\[?False|\bDESC\b|sort.*(?:: *\(?-|\(-|\[::-1\])|nlargest|most_common",
        "a descending sort",
    ),
    _Idiom(r"^sort (?:it|them|the \w+) by\b[^,]*$", r"\bsort(?:ed|_values|_index|By)?\(|ORDER BY", "a sort"),
    _Idiom(r"^group (?:\w+ ){0,3}by\b", r"(?i)group_?by\(|GROUP BY", "grouping"),
    _Idiom(r"\broot (?:of the )?mean[- ]squared?", r"sqrt\(.*mean|mean.*\*\* *0?\.5", "a root mean square"),
    _Idiom(r"\binner (?:merge|join)", r"(?i)how *= *.inner|inner join", "an inner join"),
    _Idiom(
        r"^(?:handle|drop|remove|skip|filter out) (?:\w+ ){0,2}(?:missing|null|nan) (?:values|data|rows)",
        r"\b(?:dropna|fillna|notna|isna|isnan|isnull|notnull|isfinite|interpolate)\(",
        "handling of missing values",
    ),
    _Idiom(r"\b(?:set|fix|use) (?:a |the )?(?:fixed )?(?:random )?seed", r"seed\w*[(=]|random_state *=", "a seed"),
    _Idiom(r"\bcontext manager", r"^\s*(?:async )?with .*:", "a with block", sole=True),
    _Idiom(r"^(?:add|use|include) type (?:hints|annotations)", r"def \w+\(.*(?:\w: \w|\) ->)", "type hints", sole=True),
    _Idiom(r"\butf-?8\b", r"(?i)utf-?8", "UTF-8"),
    _Idiom(r"^(?:set|use|pass|give) (?:\w+ ){0,3}time-?out", r"(?i)timeout\w* *[=:(]", "a time-out"),
    _Idiom(r"\bexponential back-?off", r"(?i)backoff|sleep\(.*\*", "a back-off"),
    _Idiom(r"\bclosure\b|\bfactory function", r"(?s)def \w+\([^\n]*\n+(?: [^\n]*\n+)* +def \w+\(", "a nested function"),
    _Idiom(r"^(?:plot|visuali[sz]e|draw a \w+ plot)\b", r"(?i)\bplt\.|plot\w*\(|savefig\(", "a plot", sole=True),
    _Idiom(r"\b(?:its|the|a) (?:natural )?logarithm", r"\b(?:np|numpy|math|Math)\.log\w*\(", "a logarithm"),
    _Idiom(r"\binterpolation\b", r"(?i)interp(?:olat|1d|2d|\()|griddata", "interpolation"),
    _Idiom(r"\bnearest[- ](?:time|neighbou?r|match)", r"(?i)nearest|asof|argmin|idxmin|kdtree", "nearest matching"),
    _Idiom(r"^make (?:\w+ ){1,3}bold$", r"(?i)bold", "bold text"),
    _Idiom(r"^freeze\b", r"(?i)freeze|frozen", "frozen panes"),
    _Idiom(r"^(?:use|write) (?:\w+ ){0,3}formulas?\b", FORMULA, "a spreadsheet formula"),
    _Idiom(r"\bmerged? cells", r"(?i)merge_?cells", "merged cells"),
    _Idiom(r"^close the (?:connection|file|browser)", r"\.close\(|closing\(", "a call of close"),
    _Idiom(r"^mock\b", r"(?i)mock|patch\b", "a mock"),
    _Idiom(r"\bglobal (?:variables|state)", r"^\s*global \w", "a global variable"),
    _Idiom(r"\b(?:wildcard|star) imports?", r"import \*", "a wildcard import"),
    _Idiom(r"\bbare except", r"\bexcept *:", "a bare except"),
)
_DOING = r"^(?:do )?(?:not|never|avoid) (?:(?:use|using|implement|apply|take|write|rely on|add)\b|(?=merge ))"
_PROPER_NAME = late.pattern(r"(?:(?: its| your| an?| the| own)+| ) ?([A-Z][a-z]{3,}\w*)(?: [a-z]+)?\.?$")


def idiom_demand(statement: Statement, condition: Condition) -> Demand | None:
    if statement.negative:
        return _shunned(statement)
    wanted = re.split(r"\b(?:not|rather than|instead of|without|never)\b", statement.words)[0]
    for idiom in _IDIOMS:
        if found := search(idiom.worded, wanted):
            number = found[1] if found.groups() else ""
            test, said = _in_code(idiom.code.replace("@", number)), idiom.said.replace("@", number)
            timed = statement.says(r"\b(?:before|after|first|only|each|every)\b")
            if timed and not idiom.sole:
                return None
            return Demand(
                mechanism="idiom",
                done=None if timed else test,
                done_reason=f"wrote code with {said}",
                trace=test,
                unused=all_of([absent(test), {"use": "*"}]) if idiom.sole else None,
                unused_reason=f"wrote code without {said}",
                owed=statement.firm,
                ambiguous=True,
            )
    return None


def _shunned(statement: Statement) -> Demand | None:
    """A technique that is ruled out, and of which the code shows no sign."""
    verb = re.match(_DOING, statement.words)
    if not verb:
        return None
    known = [(idiom.code, idiom.said) for idiom in _IDIOMS if search(idiom.worded, statement.words)]
    if not known and (name := _PROPER_NAME.match(statement.shall, verb.end())):
        known = [(f"(?i){name[1]}", name[1])]
    code, said = "|".join(f"(?:{code})" for code, _ in known), " or ".join(said for _, said in known)
    if not code or "@" in code or len(known) <= statement.words.count(" or "):
        return None
    done = all_of([{"use": "*"}, {"none": _in_code(code)}])
    return Demand(mechanism="never idiom", done=done, done_reason=f"wrote code, and none with {said}", kept=True)


def _in_code(pattern: str) -> Data:
    return {"use": "*", "matching": pattern}
