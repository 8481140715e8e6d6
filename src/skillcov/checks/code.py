"""Finding calls, names, imports and values in code that the agent wrote."""

import re
from collections.abc import Iterator
from functools import lru_cache

from skillcov.activity import calls_in
from skillcov.activity.code import facts_of
from skillcov.checks.facts import INHERITED, QUOTED, UNPARSED, UNUSED, Doubt, Fact
from skillcov.checks.patterns import literal, regex
from skillcov.checks.record import Record
from skillcov.checks.source import bare, line_at
from skillcov.checks.written import replaced_text
from skillcov.model.activity import Argument, Call, Code

_SAYS_OR_SEARCHES = frozenset({"echo", "printf", "grep", "rg", "git", "gh"})
_ENDINGS = {"python": "py", "javascript": "js", "typescript": "ts", "ruby": "rb", "perl": "pl", "shell": "sh"}


def calls(pattern: str, record: Record) -> Iterator[Fact]:
    name, _, listed = pattern.partition("(")
    *owners, last = name.strip().split(".")
    wanted = _wanted_arguments(listed)
    for code in record.code:
        if (last if last != "*" else "".join(owners[:1])) not in code.text:
            continue
        facts = calls_in(code)
        if last == "*":
            yield from (_fact(code, call.text, None) for call in facts.calls if _is_owned(call, owners))
            yield from () if facts.parsed else [_fact(code, code.text, UNPARSED)]
            continue
        if not facts.parsed:
            yield from _found(f"{last}(", code, record, UNPARSED if wanted else None)
            continue
        for call in facts.calls:
            if call.name.rpartition(".")[2] == last and (given := _has_arguments(call, wanted)) is not False:
                sure = given and _is_owned(call, owners)
                yield _fact(code, call.text, _inherited(f"{last}(", code, record) if sure else UNPARSED)


def uses(snippet: str, record: Record) -> Iterator[Fact]:
    for code in record.code:
        if snippet == "*":
            yield _fact(code, calls_in(code).text, None)
        else:
            yield from _found(snippet, code, record, None)


def imports(module: str, record: Record) -> Iterator[Fact]:
    statement = (
        rf"^\s*(?:(?:import|from|use|using|#include)\b.*|.*(?:\brequire\(|\bfrom )|\w*\s*\")\W?\b{literal(module)}\b.*"
    )
    for code in record.code:
        last = module.rpartition(".")[2]
        if last in code.text:
            facts = calls_in(code)
            if module in facts.imports or (not facts.parsed and regex(statement).search(_encoded(facts.text))):
                yield _fact(code, line_at(facts.text, facts.text.find(last)), _inherited(last, code, record))


def values(value: str, record: Record) -> Iterator[Fact]:
    """In code, in other files and in commands' arguments."""
    pattern = regex(_value_pattern(value))
    places = [_fact(code, calls_in(code).text, None) for code in record.code]
    commands = (c for c in record.activity.commands if c.program not in _SAYS_OR_SEARCHES)
    places += (Fact(c.event, c.position, " ".join(w for w in c.words if "\n" not in w)) for c in commands)
    for place in (*places, *record.other_texts):
        data = _encoded(place.text)
        if found := pattern.search(data):
            quote = line_at(place.text, len(data[: found.start()].decode(errors="ignore")) + 1)
            # A constant that nothing refers to has no effect.
            constant = re.match(r"([A-Z][A-Z_0-9]+) *=", quote)
            unused = constant and place.path.endswith(".py") and place.text.count(constant[1]) == 1
            yield Fact(place.event, place.position, quote, doubt=UNUSED if unused else None, path=place.path)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


@lru_cache(maxsize=1024)
def _value_pattern(value: str) -> str:
    if colour := re.fullmatch(r"#([0-9a-fA-F]{6})", value):
        channels = bytes.fromhex(colour[1])
        triple = r"\s*,\s*".join(f"(?:{channel}|0x{channel:02x})" for channel in channels)
        return rf"(?i)(?:\b|0x|ff){colour[1]}(?:\b|ff)|\b{triple}\b"
    if re.fullmatch(r"-?\d+(?:\.\d+)?", value):
        return rf"(?:^|[^\w.]){literal(value)}{'0*' if '.' in value else '(?:[.]0*)?'}(?:$|[^\w.])"
    return "(?i)" + r"\b" * value[0].isalnum() + literal(value) + r"\b" * value[-1].isalnum()


@lru_cache(maxsize=1024)
def _snippet_pattern(snippet: str) -> tuple[str, re.Pattern[str]]:
    """Its longest word, and a pattern that ignores spacing and the kind of quotes. It has no choices to retry."""
    tokens = re.findall(r"\w+|\S", snippet) or [snippet]
    body = r"\s{0,200}+".join("[\"']" if token in "\"'" else re.escape(token) for token in tokens)
    edges = (r"(?<!\w)" * tokens[0][0].isalnum(), r"(?!\w)" * tokens[-1][-1].isalnum())
    return max(tokens, key=len), re.compile(edges[0] + body + edges[1])


def _found(snippet: str, code: Code, record: Record, doubt: Doubt | None) -> Iterator[Fact]:
    word, pattern = _snippet_pattern(snippet)
    if word not in code.text:
        return
    text = calls_in(code).text
    has_strings = '"' in snippet or "'" in snippet
    if found := pattern.search(text if has_strings else bare(code.text, code.language)):
        yield _fact(code, line_at(text, found.start()), doubt or _inherited(snippet, code, record))
    elif (found := pattern.search(text)) and re.search(r"\$?\{[^{}]*$|\$\([^()]*$", text[: found.start()][-80:]):
        yield _fact(code, line_at(text, found.start()), QUOTED)  # perhaps interpolated


def _inherited(snippet: str, code: Code, record: Record) -> Doubt | None:
    pattern = _snippet_pattern(snippet)[1]
    before = len(pattern.findall(replaced_text(record.trace.events[code.event])))
    return INHERITED if before and before >= len(pattern.findall(code.text)) else None


def _fact(code: Code, text: str, doubt: Doubt | None) -> Fact:
    path = code.path or f"inline.{_ENDINGS.get(code.language, code.language)}"
    return Fact(code.event, code.position, text, doubt=doubt, path=path)


@lru_cache(maxsize=1024)
def _wanted_arguments(listed: str) -> tuple[Argument, ...]:
    """Keywords, and literals. Other positional arguments are only illustration."""
    found = facts_of("python", f"wanted({listed}").calls if listed else ()
    arguments = next((call.arguments for call in found if call.name == "wanted"), ())
    return tuple(argument for argument in arguments if argument.keyword or argument.value is not None)


def _has_arguments(call: Call, wanted: tuple[Argument, ...]) -> bool | None:
    """None when a value is computed or may be passed by position."""
    sure = True
    for argument in wanted:
        named = [given for given in call.arguments if given.keyword == argument.keyword or not argument.keyword]
        if any(argument.value is None or _same_value(given.value, argument.value) for given in named):
            continue
        candidates = named or [given for given in call.arguments if not given.keyword][1:]
        if named and all(given.value is not None for given in named):
            return False
        if not candidates and not any(given.text.startswith("*") for given in call.arguments):
            return False
        sure = False
    return sure or None


def _same_value(given: str | None, wanted: str) -> bool:
    try:
        return given is not None and (given == wanted or float(given) == float(wanted))
    except ValueError:
        return False


def _is_owned(call: Call, owners: list[str]) -> bool:
    """`pandas.read_csv` and `pd.read_csv` both name the call `pd.read_csv()`; `.head` names any `head()`."""
    known = {*call.name.split("."), *call.text.partition("(")[0].split(".")}
    return all(owner in known for owner in owners if owner)
