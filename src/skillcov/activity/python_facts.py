"""Imports, calls, attributes and literals of Python code."""

from __future__ import annotations

import textwrap
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

from skillcov.activity.grammars import grammar, syntax_tree
from skillcov.activity.syntax import MAX_NESTING
from skillcov.activity.words import unescape
from skillcov.model.activity import Argument, Call, CodeFacts

if TYPE_CHECKING:
    from tree_sitter import Node, Query

_MAX_TEXT = 4000
"""Of a call or argument as written, and of a value put together: nesting would otherwise square the size."""
_PATHS = ("pathlib.Path", "Path", "os.path.join", "os.path.expanduser", "os.path.abspath", "str")
_KINDS = """
(call) @call (attribute) @attribute [(string) (integer) (float)] @literal (comment) @comment
[(import_statement) (import_from_statement)] @import
[(assignment) (augmented_assignment) (for_statement) (for_in_clause) (parameters) (as_pattern_target)] @binding
"""


@cache
def _query() -> Query:
    from tree_sitter import Query

    return Query(grammar("python"), _KINDS)


def python_facts(text: str) -> CodeFacts:
    from tree_sitter import QueryCursor

    # What an edit adds is often an indented fragment.
    data = (textwrap.dedent(text) if text[:1].isspace() else text).encode(errors="replace")
    root = syntax_tree("python", data)
    cursor = QueryCursor(_query())
    found = {kind: sorted(nodes, key=lambda node: node.start_byte) for kind, nodes in cursor.captures(root).items()}
    module = _Module(data, found.get("import", []), found.get("binding", []))
    prose, literals = found.get("comment", []), set()
    for node in found.get("literal", []):
        if node.type == "string" and module.stands_alone(node):
            prose.append(node)
        elif (value := module.value(node)) is not None:
            literals.add(value)
        else:
            literals.update(module.source(part) for part in node.children if part.type == "string_content")
    return CodeFacts(
        text=_without(data, prose),
        parsed=not root.has_error,
        imports=frozenset(module.imports),
        calls=tuple(map(module.call, found.get("call", []))),
        attributes=frozenset(map(module.name, found.get("attribute", []))),
        literals=frozenset(literals),
    )


def _without(data: bytes, nodes: list[Node]) -> str:
    kept, at = [], 0
    for start, end in sorted(node.byte_range for node in nodes):
        if start >= at:
            kept += [data[at:start], b"\n" * data.count(b"\n", start, end)]
            at = end
    return (b"".join(kept) + data[at:]).decode(errors="replace")


class _Module:
    def __init__(self, data: bytes, imports: list[Node], bindings: list[Node]) -> None:
        self.data = data
        self.imports: set[str] = set()
        self.aliases: dict[str, str] = {}
        self.constants: dict[str, str] = {}
        for node in imports:
            self.add_import(node)
        targets = [node.child_by_field_name("left") or node for node in bindings]
        times = Counter(name for target in targets for name in self.bound(target))
        for node, target in zip(bindings, targets, strict=True):
            name, right = self.source(target), node.child_by_field_name("right")
            if node.type == "assignment" and right and times[name] == 1 and (value := self.value(right)) is not None:
                self.constants[name] = value

    def source(self, node: Node) -> str:
        return self.data[node.start_byte : min(node.end_byte, node.start_byte + _MAX_TEXT)].decode(errors="replace")

    def bound(self, target: Node) -> list[str]:
        """The names that a target, a tuple of targets or a parameter list binds."""
        if target.type in ("identifier", "attribute", "subscript"):
            return [self.source(target)]
        return [self.source(child.children[0] if child.child_count else child) for child in target.named_children]

    def stands_alone(self, string: Node) -> bool:
        """Whether it is a docstring, or text used as a comment."""
        before = self.data[max(0, string.start_byte - 200) : string.start_byte].rpartition(b"\n")[2]
        parent = string.parent if not before.strip() else None
        return parent is not None and parent.type == "expression_statement"

    def add_import(self, node: Node) -> None:
        origin = node.child_by_field_name("module_name")
        prefix = f"{self.source(origin)}." if origin else ""
        names = [prefix.rstrip(".")]
        for entry in node.children_by_field_name("name"):
            names.append(prefix + self.source(entry.child_by_field_name("name") or entry))
            if (alias := entry.child_by_field_name("alias")) or prefix:
                self.aliases[self.source(alias or entry)] = names[-1]
        for parts in (name.split(".")[:MAX_NESTING] for name in names):
            self.imports.update(filter(None, (".".join(parts[:end]) for end in range(1, len(parts) + 1))))

    def name(self, node: Node | None) -> str:
        """The dotted name, with `()` and `[]` for the calls and subscripts on the way."""
        tail = ""
        for _ in range(MAX_NESTING):
            kind = node.type if node else ""
            if node and kind == "identifier":
                name = self.source(node)
                return self.aliases.get(name, name) + tail
            if not node or kind not in ("attribute", "call", "subscript"):
                break
            children = node.children
            tail = (f".{self.source(children[-1])}" if kind == "attribute" else "()" if kind == "call" else "[]") + tail
            node = children[0]
        return tail

    def call(self, node: Node) -> Call:
        function, listed = node.children[0], node.children[-1]
        arguments = []
        for entry in listed.named_children if listed.type == "argument_list" else [listed]:
            if entry.type == "keyword_argument":
                value = entry.children[-1]
                arguments.append(Argument(self.source(entry.children[0]), self.source(value), self.value(value)))
            elif entry.type != "comment":
                arguments.append(Argument("", self.source(entry), self.value(entry)))
        subject = self.value(function.children[0]) if function.type == "attribute" else None
        return Call(self.name(function), tuple(arguments), node.start_point[0] + 1, self.source(node), subject)

    def value(self, node: Node, depth: int = 0) -> str | None:
        kind = node.type
        if kind in ("integer", "float", "true", "false", "none"):
            return self.source(node)
        if kind == "identifier":
            return self.constants.get(self.source(node))
        if depth > 8:
            return None
        if kind == "string":
            return self.string(node, depth)
        if kind == "unary_operator" and node.children[-1].type in ("integer", "float"):
            return self.source(node)
        if kind in ("parenthesized_expression", "concatenated_string"):
            return self.joined("", node.named_children, depth)
        if kind == "binary_operator" and node.children[1].type in ("+", "/"):
            text = self.joined(node.children[1].type.strip("+"), node.children[::2], depth)
            return text if text and any(map(str.isalpha, text.replace("e", ""))) else None  # not arithmetic
        if kind == "call" and self.name(node.children[0]) in _PATHS:
            return self.joined("/", node.children[-1].named_children, depth) or None
        return None

    def joined(self, separator: str, nodes: list[Node], depth: int) -> str | None:
        values = []
        for node in nodes:
            if (value := self.value(node, depth + 1)) is None or len(value) > _MAX_TEXT:
                return None
            values.append(value)
        return separator.join(values)

    def string(self, node: Node, depth: int) -> str | None:
        children = node.children
        raw = "r" in self.source(children[0]).lower()
        texts = []
        for child in children[1:-1]:
            if child.type == "string_content":
                text = self.data[child.start_byte : child.end_byte].decode(errors="replace")
                texts.append(text if raw else unescape(text))
            elif child.named_child_count == 1 and (value := self.joined("", child.named_children, depth)) is not None:
                texts.append(value)
            else:
                return None
        return "".join(texts)
