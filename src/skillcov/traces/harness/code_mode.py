"""The tool calls inside a script of Codex's code mode. The script is read, never run."""

import re
from itertools import islice, product
from typing import Any

from skillcov.traces.jsontext import parse

MAX_VALUES = 64
"""That one expression may take, over the loops around it."""
MAX_TEXT = 2**20
UNKNOWN = "${unknown}"
"""Stands for a value that only running the script would tell."""

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?|[\w$]+|=>|\S)""",
    re.DOTALL,
)
_ESCAPE = r"\\(u[0-9a-fA-F]{4}(?:\\u[dD][c-fC-F][0-9a-fA-F]{2})?|.)"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each call of `tools.NAME(...)`, once for each item where it stands in a loop over a literal list."""
    return _Script(script).calls()


class _Script:
    """An expression is worked out as the list of values that it can take."""

    def __init__(self, script: str) -> None:
        self.tokens = [token for token in _TOKEN.findall(script) if token]
        self.at = 0
        self.names: dict[str, list[Any]] = {}
        self.found: list[tuple[str, dict[str, Any]]] = []

    def calls(self) -> list[tuple[str, dict[str, Any]]]:
        try:
            while self.peek():
                self.step()
        except RecursionError:
            self.found.append(("exec_command", {"cmd": UNKNOWN}))
        return self.found

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def take(self) -> str:
        self.at += 1
        return self.peek(-1)

    def step(self) -> None:
        if self.peek() in ("const", "let", "var") and self.peek(2) in ("=", "of"):
            _, name, binder = self.take(), self.take(), self.take()
            values = self.expression()
            self.names[name] = _items(values) if binder == "of" else values
        elif self.peek(1) in ("=", "+") and self.peek() in self.names and "=" in (self.peek(1), self.peek(2)):
            self.names[self.take()] = [UNKNOWN]
        else:
            self.expression()

    def expression(self) -> list[Any]:
        values = self.term()
        while self.peek() == "+":
            self.take()
            values = _joined(values, self.term())
        if self.peek() in ("?", "|", "&"):
            return [UNKNOWN]
        return values

    def term(self) -> list[Any]:
        token = self.take()
        if token == "await":
            return self.term()
        if token == "tools" and self.peek() == "." and self.peek(2) == "(":
            _, tool, _ = self.take(), self.take(), self.take()
            for value in self.expression() if self.peek() != ")" else [{}]:
                self.found.append((tool, value if isinstance(value, dict) else {"input": _as_text(value)}))
            self.skip_to(")")
            return [UNKNOWN]
        values: list[Any]
        if token == "String" and self.peek(1) == "raw" and self.peek(2).startswith("`"):
            self.at += 2
            values = [self.take()[1:-1]]
        elif token[:1] in ("'", '"', "`"):
            values = self.text(token)
        elif token == "[":
            values = [[value for _, values in self.members("]") for value in values]]
        elif token == "{" and self.peek(1) in (":", ",", "}"):
            members = self.members("}")
            choices = islice(product(*(values for _, values in members)), MAX_VALUES)
            values = [{key: value for (key, _), value in zip(members, choice, strict=True)} for choice in choices]
        elif token in _CLOSERS:
            self.skip_to(_CLOSERS[token])
            values = [UNKNOWN]
        else:
            values = self.names.get(token, [token if token.isdigit() else UNKNOWN])
        return self.suffixes(values)

    def suffixes(self, values: list[Any]) -> list[Any]:
        while self.peek() == ".":
            _, member = self.take(), self.take()
            if self.peek() != "(":
                values = [value.get(member, UNKNOWN) if isinstance(value, dict) else UNKNOWN for value in values]
                continue
            self.take()
            if member == "join" and self.peek(1) == ")":
                glue = _as_text(self.term()[0])
                values = [glue.join(map(_as_text, _items([value])))[:MAX_TEXT] for value in values]
            else:
                if member in ("map", "forEach", "flatMap"):
                    ahead = (self.peek(n) for n in range(3))
                    self.names[next((word for word in ahead if word not in ("async", "(")), "")] = _items(values)
                values = [UNKNOWN]
            self.skip_to(")")
        return values

    def members(self, closer: str) -> list[tuple[str, list[Any]]]:
        members = []
        while self.peek() not in (closer, ""):
            key = self.peek().strip("\"'")
            if self.peek(1) == ":":
                self.at += 2
            values = self.expression()
            while self.peek() not in (",", closer, ""):
                self.step()
                values = [UNKNOWN]
            members.append((key, values))
            self.at += self.peek() == ","
        self.take()
        return members

    def skip_to(self, closer: str) -> None:
        while self.peek() not in (closer, ""):
            self.step()
        self.take()

    def text(self, token: str) -> list[Any]:
        if token[0] != "`":
            return [_unescaped(token[1:-1])]
        values: list[Any] = [""]
        for index, part in enumerate(re.split(r"(?<!\\)\$\{([^{}]*+)\}", token[1:-1])):
            if index % 2:
                inner = _Script(part)
                inner.names = self.names
                named = inner.expression()
                values = _joined(values, [UNKNOWN] if inner.peek() else named)
            else:
                values = _joined(values, [_unescaped(part)])
        return values


def _unescaped(text: str) -> str:
    def meaning(match: re.Match[str]) -> str:
        return str(parse(f'"{match[0]}"')) if len(match[1]) > 1 else _ESCAPED.get(match[1], match[1])

    return re.sub(_ESCAPE, meaning, text, flags=re.DOTALL)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) and len(value) <= MAX_TEXT else UNKNOWN


def _joined(left: list[Any], right: list[Any]) -> list[Any]:
    return [_as_text(start) + _as_text(end) for start, end in islice(product(left, right), MAX_VALUES)]


def _items(values: list[Any]) -> list[Any]:
    items = [item for value in values for item in (value if isinstance(value, list) else [UNKNOWN])]
    return items if 0 < len(items) < MAX_VALUES else [*items[: MAX_VALUES - 1], UNKNOWN]
