"""Demands that name their object: a command, a file, a piece of code, a value or a tool."""

import re

from skillcov import late
from skillcov.checks.commands import command_pattern, family_of
from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.caution import (
    asks_for_more,
    comes_first,
    each_time,
    is_ambiguous,
    is_sample,
    is_sole_way,
    offers_another_way,
)
from skillcov.checks.compiler.order import SUCCEEDING, afterwards, anchor_of, between_spans, in_order
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of, said
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.terms import Term, numbers_in, proper_names_in, terms_of
from skillcov.checks.compiler.toolbox import EVERYDAY_PROGRAMS, PROGRAMS, RIVAL_CALLS, RIVAL_PROGRAMS, globs_for

# The thing itself is forbidden, not one use of it.
_OUTRIGHT_BEFORE = late.pattern(
    r"(?:\b(?:not|never|avoid(?:ing)?|than|instead of|no|without)|n't)(?: (?:use|using|run|running|call|calling|"
    r"import|pass|invoke|add|"
    r"edit|modify|write to|read|with|the|a|an|any|bare|plain|ever|\w+ such as|\w+ like|\w+ with))* ?\(?$|"
    r"^,? (?:or |and )?$",
    re.I,
)
_OUTRIGHT_AFTER = late.pattern(
    r"(?: (?:statements?|flags?|options?|commands?|calls?|tool|blocks?|directly|at all|in scripts))*(?:$|"
    r"[,.;:)]| [—–(-]| or | and |/)"
)


def named_demand(statement: Statement, condition: Condition) -> Demand | None:
    if statement.says("^follow the rule:"):  # extraction could not read the sentence, so it may ban what it names
        return None
    if ordered := between_spans(statement):
        return ordered
    terms = terms_of(statement.wanted, statement)
    asides = [term._replace(span=term.span._replace(example=True)) for term in terms if term.kind in ("code", "value")]
    wanted = (
        [term for term in terms if not term.optional]
        or asides[:1]
        or numbers_in(statement)
        or proper_names_in(statement)
    )
    avoided = terms_of(statement.avoided, statement)
    if avoided and (statement.negative or not wanted):
        return _prohibition(statement, condition, avoided, wanted)
    if not wanted or statement.negative:
        return None
    wanted = _main_terms(wanted)
    if condition.incidental and wanted[0].kind == "value" and " and " in statement.source:
        return Demand(mechanism="value", trace=wanted[0].loose)  # it has several roles, so its use shows none of them
    tests = [term.test for term in wanted]
    if statement.says(SUCCEEDING):
        tests = [test | {"ok": True} if "run" in test else test for test in tests]
    choice = any(re.search(r"\bor\b|^/$", term.span.before) for term in wanted[1:]) or wanted[0].span.example
    loose = [term.loose for term in wanted]
    if (anchor := anchor_of(statement, condition)) and wanted[0].kind in ("command", "file"):
        return in_order(statement, anchor, tests, loose, choice=choice)
    if condition.past and condition.arose and wanted[0].kind == "command" and not choice:
        return afterwards(statement, condition.arose, wanted)
    # "Run the tests" is done even if they fail. "Bump the version with X" is not.
    effect = {} if statement.says(r"\b(?:re-?)?run\b") else {"ok": "maybe"}
    done = (any_of if choice else all_of)(effect | test if "run" in test else test for test in tests)
    trace = any_of(loose)
    owed = statement.firm and not wanted[0].span.example and not offers_another_way(statement, wanted)
    strict = len(tests) > 2 or condition.arose is not None
    lack = (all_of if choice else any_of)(
        absent(test) for test in (tests if strict and wanted[0].kind == "command" else loose)
    )
    ruled_out = any_of(term.test for term in avoided if _is_outright(term))
    rival = any_of([ruled_out, _rival(wanted)]) if owed else None
    exact = any_of(tests) if wanted[0].kind == "command" else trace
    return Demand(
        mechanism=wanted[0].kind,
        done=None
        if asks_for_more(statement, wanted)
        else all_of(
            [
                done,
                ruled_out and {"none": ruled_out},
                each_time(statement, condition, wanted),
                comes_first(statement, wanted),
            ]
        ),
        done_reason=said(done) if done else "",
        ambiguous=is_ambiguous(statement, wanted),
        breach=all_of([rival, absent(exact)]) if rival and exact else None,
        lack=lack if owed and wanted[0].kind in ("command", "file", "tool") else None,
        trace=any_of([trace, rival]),
        unused=all_of([trace and absent(trace), rival and absent(rival), _nor_otherwise(wanted[0], statement)])
        if is_sole_way(statement, wanted)
        else None,
        unused_reason=said(trace, denied=True) if trace else "",
        owed=owed and wanted[0].kind != "value" and not is_sample(statement),
    )


def _nor_otherwise(term: Term, statement: Statement) -> Data | None:
    """The skill's scripts may make a call. A program can be started in ways that hide all but its subcommands."""
    if term.kind == "code" and (scripts := background_of(statement.skill).scripts):
        return absent({"run": sorted(scripts)})
    run = term.test.get("run")
    words = command_pattern(run).subcommands[:3] if isinstance(run, str) else ()
    return absent({"tool": "*", "matching": " ".join(words)}) if len(words) > 1 else None


def _main_terms(wanted: list[Term]) -> list[Term]:
    """After a command, or beside a file, further spans only say what to give it or to put in it."""
    kinds = [term.kind for term in wanted]
    library = any("call" in term.test or term.span.before == " with " for term in wanted if term.kind == "code")
    main = "command" if kinds[0] == "command" else "code" if library else "file" if "file" in kinds else ""
    return [term for term in wanted if term.kind == main] or wanted


def _is_outright(term: Term) -> bool:
    return bool(_OUTRIGHT_BEFORE.search(term.span.before) and _OUTRIGHT_AFTER.match(term.span.after))


def _prohibition(statement: Statement, condition: Condition, avoided: list[Term], wanted: list[Term]) -> Demand | None:
    forbidden = any_of(term.test for term in avoided)
    if forbidden is None or (statement.negative and statement.says(r"\bwithout(?: \w+){0,2} `")):  # that demands it
        return None
    # Outside a skill on a language, a plain word may be a parameter or a term as well as a keyword.
    vague = not background_of(statement.skill).language and any(
        t.kind == "code" and t.span.text.isalpha() and "in" not in t.test for t in avoided
    )
    outright = all(map(_is_outright, avoided)) and statement.firm and not vague
    work = condition.arose or any_of([*(term.loose for term in wanted), _same_kind_of_work(avoided[0], statement)])
    work = work or ({"tool": "*"} if condition.likely else None)
    direct = all(_OUTRIGHT_BEFORE.search(term.span.before) for term in avoided)
    open_ended = any(term.span.example for term in avoided) or len(avoided) < len(statement.avoided)
    if open_ended or not direct:  # more is forbidden than the tests cover
        work = None
    return Demand(
        mechanism=f"never {avoided[0].kind}",
        breach=forbidden if outright else None,
        done=all_of([work, {"none": forbidden}]) if work else None,
        done_reason=said(forbidden, denied=True) if work == {"tool": "*"} else "",
        trace=any_of([forbidden, *(term.loose for term in wanted)]),
        kept=True,
    )


def _same_kind_of_work(term: Term, statement: Statement) -> Data | None:
    language = background_of(statement.skill).language
    if term.kind == "code":
        if language or "in" in term.test:
            return {"use": "*", "in": term.test.get("in") or globs_for(language)}
        owner = term.span.text.partition("(")[0].rpartition(".")[0]
        module = background_of(statement.skill).imported.get(owner)
        libraries = sorted(background_of(statement.skill).libraries)
        if module or owner.isidentifier():
            return {"imports": module} if module else {"use": f"{owner}."}
        return {"imports": libraries} if libraries else None
    command = term.test.get("run")
    family = family_of(command) if isinstance(command, str) else "*"
    if term.kind == "file" or family == "*":
        return {"run": own} if (own := _own_programs(statement)) else None
    return None if family in ("git", "gh") else {"run": family}


def _own_programs(statement: Statement) -> list[str]:
    background = background_of(statement.skill)
    return sorted((background.programs - PROGRAMS - EVERYDAY_PROGRAMS) | background.scripts)


def _rival(wanted: list[Term]) -> Data | None:
    """Another way to do the job for which the skill names one."""
    for subject, groups in (("run", RIVAL_PROGRAMS), ("call", RIVAL_CALLS)):
        named = [str(term.test.get(subject, "")).rpartition(".")[2] + " " for term in wanted]
        for group in groups:
            own = {name for name in group for text in named if _is_bare_use(name, text)}
            if len(own) == len(named):
                return {subject: [name for name in group if name not in own]}
    return None


def _is_bare_use(name: str, text: str) -> bool:
    return text.startswith(name) and re.fullmatch(r"(?: <.*>| \*|\(.*)? ", text[len(name) :]) is not None
