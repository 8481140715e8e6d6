"""What a constraint's `when` says about the runs that it binds."""

import re
from collections.abc import Iterator

from skillcov import late
from skillcov.checks.compiler.background import background_of, lines_of
from skillcov.checks.compiler.names import commands_in, kind_of
from skillcov.checks.compiler.plans import Condition, Data, any_of, from_start, one_or_list, said
from skillcov.checks.compiler.situations import SITUATIONS
from skillcov.checks.compiler.statement import Statement, document_of, search, spans_in, without_spans
from skillcov.checks.compiler.terms import stem
from skillcov.checks.compiler.things import things_in
from skillcov.checks.compiler.toolbox import EVERYDAY_PROGRAMS, FILE_ENDINGS, PROGRAMS, globs_for, languages_in
from skillcov.checks.compiler.topics import asked_for, cases_of, is_central, signs_of_work, starts_of, telling_words
from skillcov.checks.compiler.work import (
    CODE_FILES,
    COMMIT,
    CONSTRUCTS,
    MARKUP,
    SUBAGENT,
    TEST_FILES,
    WORK,
    WRITING_TESTS,
)
from skillcov.checks.patterns import literal

_LEAD = late.pattern(r"^(?:dealing with|the agent is|the agent|you are|you|about to|before|it is) ")
_WRITING = r"(?:(?:writ|edit|creat|modify|chang|updat|review|refactor)ing(?:,? or |, | and )?)+"
_ROUTINE = late.pattern(
    r"(?:(?:start|beginn|enter|finish|complet|deliver|return|report|work|mak|end|conclud)ing|make|finish|"
    r"a|an|the|any|each"
    r"|this|of|on|through|new|next|complex|major|final|finished|task|work|session|phase|step|stage|decision|discovery"
    r"|result|answer|report|summary|has|been|is|made|done|complete|completed| )+"
)
_NAMED_STAGE = late.pattern(r"(?:enter|start|beginn)ing (?:the |a )?\w+ (?:phase|step|stage)(?: with no .*)?")
_NEGATED = late.pattern(
    r"\b(?:no|not|never|without|unless|neither|lacks?|missing|absent|un(?:avail|known|set)\w*)\b|n't"
)
_NEEDED = late.pattern(r"\b(?:needed|required|wanted|to be \w+)\b|^(?:needs?|to) ")
_PAST = late.pattern(
    r"\b(?:(?:has|have)(?: just)? been|was|were)(?: just)? (?:\w+ed|made|run|written|built|found)\b|^after "
)
_UNDERTAKEN = late.pattern(r"about to |first using |the (?:user (?:requests|wants|asks)|task (?:is|concerns)) (?!\")")
_TROUBLE = late.pattern(
    r"\b(?:fail\w*|errors?|empty|nothing|cannot|full|invalid|issues?|problems?|wrong|too|conflicts?|rejects?)\b"
)
_ONE_OF = late.pattern(r"\b(?:or|such as|like|than) (?:\S+ ){0,3}$|\(")
_OR_ANOTHER = late.pattern(r"\w*(?: \w+)?(?:, [\w -]+)*,? or\b")
# What shows these is only one of the ways in which they arise.
_ONLY_SUFFICIENT = late.pattern(r"^a fix | available$")
_INSISTENT = late.pattern(r"\b(?:always|must|mandatory|required|before (?:you )?(?:start|begin|anything))", re.I)
_EVERY_TASK = (
    r"\b(?:before|for|in|at the start of) (?:starting )?(?:any|every|each) (?:new |complex )?(?:task|session)$"
)
_ASIDE = late.pattern(
    r"(?i)option|alternativ|example|troubleshoot|install|set ?up|prereq|advanced|tip|reference|resource|if |when |"
    r"mode\b|case|pattern|usage|common|fallback|error|quick|method|approach|path\b|see also"
)


def condition_of(statement: Statement) -> Condition:
    when = _LEAD.sub("", without_spans(statement.when).lower().strip(" .,:"))
    needs = list(_language_needs(statement, when))
    if not when or re.fullmatch(r"always|at all times|using th(?:is|e) skill", when):
        return Condition(always=True, binding=_binds_every_run(statement), needs=tuple(needs))
    routine = _ROUTINE.fullmatch(when) or _NAMED_STAGE.fullmatch(when)
    by_heading = statement.when.startswith("dealing with")
    if routine and not by_heading:
        return Condition(always=True, binding=True, needs=tuple(needs))
    if seen := _file_seen(statement, when):
        return Condition(arose=seen, needs=tuple(needs), incidental=True)
    arose = _exact(statement, when)
    # One branch of "A or B" is not needed, nor is what the condition denies.
    certain = not _NEGATED.search(when) and " or " not in re.sub(_WRITING, "", when)
    works = [work for work in WORK if certain and search(work.about, when)]
    # A program that the skill brings may commit, branch or delegate on the agent's behalf.
    own = sorted(background_of(statement.skill).programs - PROGRAMS - EVERYDAY_PROGRAMS)
    helpers = {"run": [*own, "*.sh"]} if own else None
    for work in works:
        if work.test is SUBAGENT and statement.says(r"^(?:spawn|launch|dispatch)\b"):  # the demand is that very work
            continue
        needs.append(
            (
                any_of([work.test, work.signs, None if "ok" in work.test else helpers]) or {},
                said(work.test, denied=True),
            )
        )
    situations = list(_situations(when, statement.skill.description))
    needs += situations
    if place := re.search(r"\b(?:in|to) (the (?:pr|pull request) (?:body|description))", statement.words):
        needs += _situations(place[1])
    needs += _named_command(statement, when)
    needs += () if arose else (*_named_things(statement, when), *_named_tools(statement, when))
    if arose and not needs and not _ONLY_SUFFICIENT.search(when):
        needs.append(({"write": "*"} if arose == {"write": CODE_FILES} else arose, ""))
    activity = re.match(r"\w+ing\b", when) is not None or by_heading
    # A heading's subject says too little of when its rules apply.
    deliberate = (activity or _PAST.search(when) or _UNDERTAKEN.match(statement.when)) and not by_heading
    return Condition(
        arose=arose,
        likely=signs_of_work(statement) if deliberate and not arose and not _NEGATED.search(when) else None,
        central=is_central(statement),
        past=_PAST.search(when) is not None,
        needs=tuple(needs),
        words=() if arose else tuple(starts_of(when)),
        cases=cases_of(when),
        known=bool(situations),
        names=tuple(
            span.text.rstrip("/").rpartition("/")[2] or span.text for span in spans_in(statement.when) if span.text
        ),
        asked=asked_for(statement),
        by_user=when.startswith("the user"),
        # Work that the rule itself has two names for may go by a third.
        telling=() if arose or (activity and " or " in when) else telling_words(statement),
        activity=activity,
        trouble=not activity and bool(_NEGATED.search(when) or _TROUBLE.search(when)),
        narrowed=search(r"\b(?:non-\w+|outside|except|other than|production|library|public|exported)\b", when)
        is not None,
        incidental=not activity and not _NEEDED.search(when),
    )


def _file_seen(statement: Statement, when: str) -> Data | None:
    """For a condition that a file exists. A run that never shows the file does not prove that there is none."""
    has = r"(?:the (?:repo|repository|project|folder|directory) (?:has|contains)|there is) (?:an? )?`(?: file)?"
    spans = spans_in(statement.when)
    if not re.fullmatch(rf"{has}|(?:an? )?`(?: file)? (?:exists|is present)", when):
        return None
    if kind_of(spans[0], background_of(statement.skill)) != "path":
        return None
    path = spans[0].text
    listed = {
        "output": rf"(?:^|[\s/]){literal(path)}(?:$|  |\t)",
        "lacking": r"(?i)\bno\b|\bnot\b|cannot|missing|node_modules/|site-packages/",
        "ok": "maybe",
    }
    return from_start({"any": [{"read": path, "ok": True}, {"write": path}, listed]})


def _situations(when: str, description: str = "") -> Iterator[tuple[Data, str]]:
    """Those that the condition asserts: not one of two, nor one that it denies."""
    known = ((search(situation.about, when), situation.sign, situation.lacking) for situation in SITUATIONS)
    # The skill was loaded for what it describes, which may be there under any name.
    subject = {lacking for _, _, lacking in things_in(description.lower())}
    for found, sign, lacking in (*known, *(thing for thing in things_in(when) if thing[2] not in subject)):
        if found:
            clause = re.split(r" and | but ", when[: found.start()])[-1]
            beside = _ONE_OF.search(clause) or _OR_ANOTHER.match(when, found.end())
            if not _NEGATED.search(clause) and not beside:
                yield sign, lacking


def _named_command(statement: Statement, when: str) -> Iterator[tuple[Data, str]]:
    """A command cannot fail, or say anything, without running."""
    spans = spans_in(statement.when)
    acts = re.match(r"` (?:fails|errors|exits|returns|reports|rejects|shows|prints|finds|succeeds|passes)", when)
    if acts and kind_of(spans[0], background_of(statement.skill)) == "command":
        test = {"run": stem(commands_in(spans[0].text)[0])}
        failed = re.fullmatch(r"` (?:fails|errors)", when)
        yield test | ({"ok": False} if failed else {}), ""


def _named_things(statement: Statement, when: str) -> Iterator[tuple[Data, str]]:
    """What the condition names, in backticks or by a proper name, has to turn up somewhere."""
    asserted = re.split(r"\b(?:such as|like|for example|e\.g)\b", _NEGATED.split(statement.when)[0])[0]
    names = [_clue(span.text) for span in spans_in(asserted)]
    if (
        _NEGATED.search(when)
        or re.search(r"\b(?:outside|other than|except|besides)\b", when)
        or not names
        or not all(names)
    ):
        return
    # In "`a` or another" the name is only one of the cases.
    if len(re.findall(r"\bor\b", when)) == len(re.findall(r"`,? or (?:an? )?(?:\w+ )?`", when)):
        yield {"mention": names}, ""


def _named_tools(statement: Statement, when: str) -> Iterator[tuple[Data, str]]:
    """A library, or a product with a name like ReportLab, cannot be used without being named."""
    if _NEGATED.search(when) or re.search(r"\b(?:or|such as|like|than)\b", when):
        return
    about = f"{statement.skill.name} github gitlab".lower()
    for name in re.findall(r"\b(?:with|using|in) (?:python-)?(\w{4,})", without_spans(statement.when)):
        product = re.fullmatch(r"[A-Z][a-z]+[A-Z]\w+", name) and not languages_in(name) and name.lower() not in about
        if product or name.lower() in background_of(statement.skill).libraries:
            yield {"mention": name.lower()[:5]}, f"never came across {name}"


def _clue(text: str) -> str:
    """The longest word of a span that any use of it would hold."""
    fixed = re.sub(r"<[^>]*>|\{[^}]*\}|\(.*", "", text).rstrip("/").rpartition("/")[2]
    return max(re.findall(r"-*\w[\w-]*", fixed), key=len, default="")


def work_named(words: str) -> Data | None:
    """The test for a phrase such as "committing", if it is one kind of work and nothing more."""
    return next((work.test for work in WORK if search(f"^(?:{work.exactly})$", words)), None)


def _exact(statement: Statement, when: str) -> Data | None:
    background = background_of(statement.skill)
    spans = spans_in(statement.when)
    kinds = {kind_of(span, background) for span in spans}
    if re.fullmatch(r"(?:run(?:ning|s)?|using|calling|invoking|executing) `(?: or `)?", when):
        if kinds == {"command"}:
            return {"run": one_or_list(command for span in spans for command in commands_in(span.text))}
        if kinds <= {"call", "name"}:
            return {"call": one_or_list("." + span.text.partition("(")[0].rpartition(".")[2] for span in spans)}
    ran = r"`(?:, `)*(?:,? or `)? (?:has been|was) run|(?:\w+ ){1,3}(?:was|has been) \w+ with `"
    if re.fullmatch(ran, when) and kinds == {"command"}:
        return {"run": one_or_list(command for span in spans for command in commands_in(span.text)), "ok": "maybe"}
    if re.fullmatch(r"` fails", when) and kinds == {"command"}:
        return {"run": commands_in(spans[0].text)[0], "ok": False}
    files = r"(?:an? |the |any )?`(?: or `)?(?: files?)?"
    changed = r"(?:is|are|was|has been|have been) (?:edited|changed|modified|written|created)"
    edited = rf"(?:{_WRITING}|modify|edit|change) {files}|{files} {changed}"
    if re.fullmatch(edited, when) and kinds == {"path"}:
        return {"write": one_or_list(_as_glob(span.text) for span in spans)}
    languages = languages_in(statement.when)
    if len(languages) == 1 and re.fullmatch(
        rf"{_WRITING} (?:an? |any )?\S+(?: (?:code|files?|source|scripts?))*", when
    ):
        return {"write": globs_for(languages[0])}
    if len(languages) == 1 and re.fullmatch(rf"\S+ (?:code|files?) {changed}", when):
        return {"write": globs_for(languages[0])}
    if len(languages) == 1 and re.fullmatch(r"committing \S+ (?:changes|code|files)", when):
        return COMMIT | {"after": {"write": globs_for(languages[0])}}
    return work_named(when)


def _as_glob(path: str) -> str:
    return f"*{path}" if path[0] == "." and path[1:] in FILE_ENDINGS - {"env"} else path


def _language_needs(statement: Statement, when: str) -> Iterator[tuple[Data, str]]:
    language = background_of(statement.skill).language
    named = languages_in(statement.when)
    direct = len(named) == 1 and re.match(rf"{_WRITING} (?:an? |any )?{re.escape(named[0].lower())} ", f"{when} ")
    if not language and direct and named[0] not in ("Markdown", "SQL", "Bash"):
        language = named[0]
    if not language or re.search(r"\b(?:review|read|committ|runn)ing\b", when):
        return
    globs = globs_for(language)
    inline = {"use": "*", "in": globs} if language == "Python" else None
    yield any_of([{"write": globs}, inline]) or {}, f"wrote no {language}"
    if _NEGATED.search(when):
        return
    if WRITING_TESTS.search(when):
        yield {"write": TEST_FILES}, "wrote no tests"
    if re.search(r"\b(?:passing|calling|invoking)\b", when):
        return
    patterns = [found for about, found in (MARKUP if language == "Markdown" else CONSTRUCTS) if re.search(about, when)]
    if " or " in when:
        patterns = ["|".join(f"(?:{pattern})" for pattern in patterns)] * bool(patterns)
    for pattern in patterns:
        test = {"text": globs, "matching": pattern} | ({} if language == "Markdown" else {"part": "code"})
        yield test, f"wrote no {language} of the kind that the rule is about"


def _binds_every_run(statement: Statement) -> bool:
    """With no condition, only an insistent sentence or a step of the main procedure is owed by each run."""
    constraint = statement.constraint
    if constraint.reviewed or not constraint.spans:
        return True
    if not constraint.file and statement.says(_EVERY_TASK):  # whatever heading it stands under
        return True
    lines = lines_of(document_of(constraint, statement.skill))
    line = lines[min(constraint.spans[0][0], len(lines)) - 1]
    if constraint.file or line.fence is not None or any(_ASIDE.search(heading) for heading in line.headings[1:]):
        return False
    step = re.match(r"\d+[.)] ", line.text) is not None and len(line.headings) <= 2 and "<" not in line.text
    return (step or _INSISTENT.search(line.text) is not None) and not re.search(
        r"(?i)\b(?:if|when|optional)", line.text
    )
