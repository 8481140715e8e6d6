"""Turning the spans of a constraint into tests."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from skillcov import late
from skillcov.checks.commands import command_pattern
from skillcov.checks.compiler.background import SHELLS, Background, background_of, lines_of
from skillcov.checks.compiler.names import commands_in, kind_of
from skillcov.checks.compiler.plans import Data, all_of, any_of, one_or_list
from skillcov.checks.compiler.snippets import EVERYDAY_CALLS, call_test, snippet_test, token_in
from skillcov.checks.compiler.statement import Span, Statement, document_of, spans_in
from skillcov.checks.compiler.toolbox import AGENT_TOOLS, EVERYDAY_PROGRAMS, globs_for, languages_in
from skillcov.checks.patterns import literal

_READING = r"read|re-read|consult|see|refer to|follow|load|open|review|study"
_WRITING = (
    r"writ|creat|sav|record|log|updat|append|add|stor|put|keep|mark|output|generat|produc|document|note|edit|export"
)
_FILE_VERB = late.pattern(rf"\b(?:({_READING})|(?:{_WRITING})e?)\b", re.I)
_WRITTEN_TO = late.pattern(
    rf"(?:\b(?:{_WRITING})e?|\b(?:to|in|into|as|under|at|named|called|and))(?: an?| the)?(?: new| file)? $|^, $", re.I
)


_TELLING_FLAG = 6
"""Characters. A shorter flag means something to many programs."""
_GIVEN = late.pattern(
    r"\b(?:use|using|with(?! an? )|via|set|pass|specify|supply|include|download|output|give \w+|on|as)"
    r"(?: an?| the)?(?: \w+)? $"
)
_PROPER_NAME = late.pattern(
    r"^(?:use|output|set (?:it|them) in)(?: the| an?)? ([A-Z][A-Za-z]{3,}(?: [A-Z]{3,})?)"
    r"(?![\w'-]|,| or | and | [A-Z0-9])"
)


class Term(NamedTuple):
    span: Span
    kind: Literal["command", "file", "code", "value", "tool"]
    test: Data
    """It was done as written."""
    loose: Data
    """It was done in some way."""
    optional: bool = False


def terms_of(spans: Sequence[Span], statement: Statement) -> list[Term]:
    background = background_of(statement.skill)
    kinds = [kind_of(span, background) for span in spans]
    flags = [span for span, kind in zip(spans, kinds, strict=True) if kind == "flag"]
    commands = [span for span, kind in zip(spans, kinds, strict=True) if kind == "command"]
    if commands and kinds[0] in ("name", "call"):  # the command is then something that the code runs
        commands, flags = [], []
    terms = list(_command_terms(commands, flags, statement))
    for span, kind in zip(spans, kinds, strict=True):
        if kind == "tool":
            test = {"tool": one_or_list(AGENT_TOOLS.get(span.text, [span.text]))}
            terms.append(Term(span, "tool", test, test))
        elif kind == "path" and (file := _file_term(span, statement)):
            terms.append(file)
        elif kind == "value" and len(span.text.lstrip("-")) > 1:
            terms.append(Term(span, "value", _value(span.text), _value(span.text)))
        elif not commands and not flags and (code := _code_term(span, kind, background)):
            terms.append(code)
        elif not commands and not flags and (text := _literal_term(span, kind, background)):
            terms.append(text)
    terms.sort(key=lambda term: _number_of(term.span, statement))
    return [term._replace(optional=_in_brackets(term.span, statement) or _is_origin(term, terms)) for term in terms]


def _number_of(span: Span, statement: Statement) -> int:
    return [known[:3] for known in statement.spans].index(span[:3])


def _is_origin(term: Term, terms: list[Term]) -> bool:
    """The module in "`f` from `module`", which can be imported in many ways."""
    return (
        term.kind == "code"
        and term is not terms[0]
        and re.fullmatch(r"(?: \w+)? from (?:the )?", term.span.before) is not None
    )


def numbers_in(statement: Statement) -> list[Term]:
    """A number that the wording itself sets, and that is too particular to occur by chance."""
    wanted = re.split(r"\b(?:not|rather than|instead of)\b", statement.words)[0]
    found = re.findall(r"(?:=|\b(?:by|use|to|of) )(\d{3,}|\d\.\d{2,})(?![\w-]|\.\d| char)", wanted)
    if (
        len(found) != 1
        or found[0] == "100"
        or statement.says(r"\b(?:up to|than|most|least|under|over|about|between)\b")
    ):
        return []
    return [Term(Span(found[0], "", "", "for", example=True), "value", _value(found[0]), _value(found[0]))]


def proper_names_in(statement: Statement) -> list[Term]:
    """A font, a format or an engine, which code has to name in order to use it."""
    found = _PROPER_NAME.match(statement.shall)
    about = f"{statement.skill.name} {statement.skill.description}".lower()
    if not found or languages_in(found[1]) or found[1].lower() in about or statement.spans:
        return []
    return [Term(Span(found[1], "", "", "for", example=True), "value", _value(found[1]), _value(found[1]))]


def _literal_term(span: Span, kind: str, background: Background) -> Term | None:
    """Text that is to be given as it stands: a key, a column, a format, an address or a package's path."""
    text = span.text
    if (
        not _GIVEN.search(span.before)
        or span.stance == "against"
        or re.search(r"[<{]|\.\.\.|X\.Y|\b[A-Z]:[A-Z]|^[-#]+$", text)
    ):
        return None
    if background.language:
        imported = {"imports": text}
        return Term(span, "code", imported, imported) if re.fullmatch(r"\w+(?:/\w+)+", text) else None
    if kind == "word":
        keyed = {"use": [f"{text}:", f"{text}=", f'"{text}"']}
        return Term(span._replace(example=True), "code", keyed, keyed)
    if kind in ("other", "path", "string") and 5 < len(text) < 50:
        return Term(span._replace(example=True), "value", {"value": text}, {"value": text})
    return None


def _value(text: str) -> Data:
    """`EPSG:3857` is also written `epsg=3857`."""
    return {"value": text.rpartition(":")[2]}


def _in_brackets(span: Span, statement: Statement) -> bool:
    lead = "".join(earlier.before for earlier in statement.spans[: _number_of(span, statement) + 1])
    return lead.count("(") > lead.count(")")


def _command_terms(commands: list[Span], flags: list[Span], statement: Statement) -> Iterator[Term]:
    wanted = [flag.text for flag in flags if not _in_brackets(flag, statement)]
    choices = wanted if any(re.search(r"\bor\b|/", flag.before) for flag in flags[1:]) else [" ".join(wanted)]
    if not commands and wanted:
        program = _program_taking(wanted[0].split()[0].partition("=")[0], statement)
        if program != "*" or len(wanted[0].split()[0]) >= _TELLING_FLAG:
            runs = {"run": one_or_list(f"{program} {generalised(choice)}" for choice in choices)}
            each = {"run": one_or_list(f"{program} {flag.split()[0].partition('=')[0]}" for flag in wanted)}
            yield Term(flags[0], "command", runs, each if all(" " not in flag for flag in wanted) else runs)
    for span in commands:
        parts = [generalised(part) for part in commands_in(span.text)]
        if all(part.split()[0] in EVERYDAY_PROGRAMS for part in parts) and span.stance == "for":
            continue
        with_flags = [[f"{part} {choice}".strip() for choice in choices] for part in parts]
        exact = with_flags if span is commands[-1] and len(parts) == 1 else [[part] for part in parts]
        test = all_of({"run": one_or_list(options)} for options in exact)
        if test:
            yield Term(span, "command", test, {"run": one_or_list(map(stem, parts))})


def generalised(command: str) -> str:
    """Without the arguments that only illustrate: sample files, quoted text, numbers, addresses and capitals."""
    head, _, rest = command.partition(" ")
    keeps_script = re.match(r"(?:run |-m )?(?:python3? )?\S+\.(?:py|sh|js|mjs|ts|rb)\b", rest)
    cut = keeps_script.end() if keeps_script else 0
    sample = (
        r"""(?<=[ =])(?:"[^"]*"|'[^']*'|(?![-{$]|\S*<)\S*[./@]\w\S*|\d\S*|[A-Z][A-Z_]+(?<!HEAD)(?= |$)|\[[^\]]*\]\S*)"""
    )
    rest = re.sub(r"""["'](\w+=)[^"']*["']""", r"\1*", rest)  # the name of a setting is no illustration
    rest = re.sub(r"""["']([\w/.-]*<[\w/.<>-]*)["']""", r"\1", rest)  # nor is a path with placeholders
    return f"{head} {rest[:cut]}{re.sub(sample, '*', ' ' * (not cut) + rest[cut:])}".replace("  ", " ").strip()


def stem(command: str) -> str:
    """The program and its subcommands."""
    pattern = command_pattern(command)
    return " ".join((pattern.name, *pattern.subcommands[:3]))


def _program_taking(flag: str, statement: Statement) -> str:
    """The one command that the condition names, or to which the skill's examples give `flag`."""
    background = background_of(statement.skill)
    others = (*spans_in(statement.when), *statement.spans)
    named = [span.text for span in others if kind_of(span, background) == "command"]
    lines = lines_of(document_of(statement.constraint, statement.skill))
    shown = [line.text.strip() for line in lines if line.fence in SHELLS and flag in line.text.split()]
    found = {stem(c) for text in named or shown if not text.startswith(("-", "#")) for c in commands_in(text)[:1]}
    programs = {command.split()[0] for command in found}
    return found.pop() if len(found) == 1 else programs.pop() if len(programs) == 1 else "*"


def _file_term(span: Span, statement: Statement) -> Term | None:
    lead = "`".join(earlier.before for earlier in statement.spans[: statement.spans.index(span) + 1])
    verbs = list(_FILE_VERB.finditer(lead))
    if not verbs or (re.match(r"\.\w+$", span.text) and span.text != ".env"):
        return None
    path = re.sub(
        r"^(?:\$?\{[^}]*\}|\$\w+|<[^>]*>)/|YYYY\S*?DD|\bN+\b", lambda m: "" if m[0][-1] == "/" else "*", span.text
    )
    path = path.lstrip("./") if path.startswith("../") else path
    name = path if path.endswith(("/", "SKILL.md")) else path.rpartition("/")[2]
    if verbs[-1][1]:
        return Term(span, "file", {"read": path}, {"read": name})
    if _WRITTEN_TO.search(span.before):
        opened = {"call": f'open("{path}", "w")'} if re.fullmatch(r"[\w./-]+\.(?:json|csv|txt)", path) else None
        return Term(span, "file", any_of([{"write": path}, opened]) or {}, {"write": name})
    return None


def _code_term(span: Span, kind: str, background: Background) -> Term | None:
    within = {"in": globs_for(background.language)} if background.language else {}
    text = span.text
    everyday = text.partition("(")[0].rpartition(".")[2] in EVERYDAY_CALLS
    if background.language == "Markdown" or (span.example and (everyday or (kind == "word" and text.islower()))):
        return None
    if background.dialect and not background.language and (token := token_in(text)):
        test = loose = {"use": token, "in": globs_for(background.dialect)}
    elif kind == "call":
        test, loose = call_test(text, background, as_written=span.stance == "against")
    elif kind == "name" or (kind == "word" and (background.language or text[0].isupper() or len(text) > 5)):
        test = _name_test(text, background)
        loose = test if background.language else {"value": text.rpartition(".")[2]}
    elif kind in ("string", "word") and re.search(
        r"\b(?:use|or|as|with|set \S* ?to|default|pass)(?: the)? $|^ to $", span.before
    ):
        test, loose = {"use": '"' + text.strip("\"'") + '"'}, {"value": text.strip("\"'")}
    elif kind == "snippet" and (found := snippet_test(text, background)):
        test, loose = found
    else:
        return None
    return Term(span, "code", _within(test, within), _within(loose, within))


def _name_test(text: str, background: Background) -> Data:
    owner, dot, last = text.rpartition(".")
    if background.language or text[0] == "@":
        return {"use": text}
    if any(f"{name}.".startswith(f"{text}.") for name in background.imported.values()):
        called = {"call": [f"{text}.*", text]}
        return {"any": [called, {"use": f'"{text}"'}]} if text in sys.stdlib_module_names else called
    if text in background.imported:
        return {"use": text}
    if text in background.libraries:
        return {"imports": text}
    if dot:
        return {"use": last if owner in background.imported or "_" in last else f".{last}"}
    if text in background.defined:
        return {"call": text}
    bare: Data = {"use": [text, f'"{text}"']}  # it may be a key
    if not background.libraries:  # or a program, or one's argument
        return {"any": [bare, *([{"run": text}] if text.isalpha() else _as_argument(text))]}
    return bare


def _as_argument(text: str) -> list[Data]:
    word = {"matching": rf"\b{literal(text)}\b"}
    return [{"use": "*"} | word, {"run": "*", "lacking": r"^(?:echo|printf|grep|rg|git|gh) "} | word]


def _within(test: Data, within: Data) -> Data:
    for key in ("any", "all"):
        if key in test:
            return {key: [_within(part, within) for part in test[key]]}
    return test | within
