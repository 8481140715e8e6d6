"""Reading a POSIX command line with the bash grammar, and mending what that grammar gets wrong."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from skillcov import late
from skillcov.activity.grammars import syntax_tree
from skillcov.activity.heredocs import HERE_STRING, HEREDOC, Heredoc, lift
from skillcov.activity.syntax import (
    DECLARATIONS,
    MAX_NESTING,
    MAX_SOURCE,
    Block,
    Parsed,
    Part,
    Redirect,
    Script,
    Simple,
    Substitution,
    TooDeep,
    Variable,
    Word,
    alone,
    join,
)
from skillcov.activity.words import expand_braces, unescape

if TYPE_CHECKING:
    from tree_sitter import Node

_MENDING_ROUNDS = 4
_PLAIN = late.pattern(r"[\w./:@%+,-]+(?>(?: +(?:[\w./:@%+,=*~-]+|'[^']*+'|\"[^\"$`\\]*+\")(?= |\Z))*)", re.ASCII)
_PLAIN_WORD = late.pattern(r"'([^']*)'|\"([^\"]*)\"|(\S+)")
_KEYWORDS = {"if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "function"}
_SEQUENCES = {"list", "pipeline", "redirected_statement", "negated_command", "do_group", "ERROR"}
_COMMANDS = {"command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"}
_OPERATORS = {"&&", "||", "|", "|&"}
_WINDOWS_PATH = late.pattern(r"[A-Za-z]:\\\w|[\w.-]+\\[\w.-]+\\[\w.]")
_VARIABLE = late.pattern(r"\$(\w+|@)|\$\{(\w+)\}")
_UNFOLLOWED = ("simple_expansion", "expansion", "arithmetic_expansion", "array")
_UNKNOWN = Variable("?", "", quoted=True)
"""Adds no text to a word, and makes its value unknown."""
_BARE_ESCAPE = late.pattern(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = late.pattern(r'\\([$`"\\])')
_IN_HEREDOC = late.pattern(r"\\([$`\\\n])|\$(\w+)|\$\{(\w+)\}|\$\(((?>(?:[^()]|\([^()]*+\))*))\)|`([^`]*+)`|(\$\()")


def parse(source: str, depth: int = 0) -> Parsed:
    if _PLAIN.fullmatch(source) and source.partition(" ")[0] not in _KEYWORDS | DECLARATIONS:
        return Parsed([alone(Simple([("".join(word),) for word in _PLAIN_WORD.findall(source)]))], False)
    text, heredocs = lift(source.replace("\r\n", "\n"))
    if len(text) > MAX_SOURCE:
        return Parsed([], True)
    data = text.encode(errors="replace")
    for _ in range(_MENDING_ROUNDS):
        root = syntax_tree("bash", data)
        reader = _Reader(data, heredocs)
        try:
            script = reader.script(root.children, depth)
        except TooDeep:
            return Parsed([], True)
        if not reader.lost_ends:
            return Parsed(script, root.has_error or reader.doubtful)
        cuts = sorted(reader.lost_ends)
        data = b";".join(data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True))
    return Parsed(script, True)


class _Reader:
    def __init__(self, data: bytes, heredocs: list[Heredoc]) -> None:
        self.data = data
        self.heredocs = {f"{HEREDOC}{number}": heredoc for number, heredoc in enumerate(heredocs)}
        self.doubtful = False
        self.lost_ends: set[int] = set()
        """Where the grammar ran one line's command into the next."""

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def source(self, node: Node) -> str:
        return self.text(node.start_byte, node.end_byte)

    def script(self, nodes: list[Node], depth: int) -> Script:
        """Read left to right, since the grammar binds redirects and pipes to whole lists."""
        if depth > MAX_NESTING:
            raise TooDeep
        script: Script = []
        operator, negated = "", False
        todo = nodes[::-1]
        previous: Node | None = None
        while todo:
            node = todo.pop()
            kind = node.type
            if kind in _SEQUENCES:
                children = node.children
                if children and children[0].type == "file_redirect":
                    join(script, operator, Simple([]))
                    operator, previous = "", None
                todo += children[::-1]
            elif kind in _OPERATORS:
                operator = kind
            elif kind == "!":
                negated = True
            elif kind == "&" and script:
                script[-1][-1].background = True
            elif kind == "file_redirect":
                if not script:
                    join(script, "", Simple([]))
                self.check_line(previous, node)
                self.redirect(node, script[-1][-1].stages[-1], depth)
                previous = node
            elif stage := self.stage(node, depth + 1):
                join(script, operator, stage)
                script[-1][-1].negated |= negated
                operator, negated, previous = "", False, node
            elif kind in ("heredoc_redirect", "herestring_redirect"):
                self.doubtful = True
        return script

    def stage(self, node: Node, depth: int) -> Simple | Block | None:
        kind = node.type
        if kind in _COMMANDS:
            return self.simple([node] if kind == "variable_assignment" else node.children, depth)
        if kind == "test_command":
            return Simple([("test",), self.word(node, depth)])
        if kind == "subshell":
            return Block("subshell", self.script(node.children, depth))
        if kind == "compound_statement":
            return Block("group", self.script(node.children, depth))
        if kind == "for_statement":
            values = [word for value in node.children_by_field_name("value") for word in self.words(value, depth)]
            name = "".join(map(self.source, node.children_by_field_name("variable")))
            return Block("loop", self.script(node.children_by_field_name("body"), depth), name, values)
        if kind == "function_definition":
            name = "".join(map(self.source, node.children_by_field_name("name")))
            return Block("function", self.script(node.children_by_field_name("body"), depth), name)
        if kind in ("if_statement", "while_statement", "case_statement", "c_style_for_statement"):
            return self.choice(node, depth)
        if kind in ("elif_clause", "else_clause", "case_item"):
            return Block("branch", self.script(node.children, depth))
        return None

    def choice(self, node: Node, depth: int) -> Block:
        """A condition that runs, and a rest that may."""
        children = node.children
        split = next((at for at, child in enumerate(children) if child.type in ("then", "do_group", "in")), 0)
        condition = self.script(children[:split], depth)
        condition += [alone(Simple([], [("", self.word(v, depth))])) for v in node.children_by_field_name("value")]
        return Block("group", [*condition, alone(Block("branch", self.script(children[split:], depth)))])

    def simple(self, nodes: list[Node], depth: int) -> Simple:
        command = Simple([])
        previous = None
        for node in nodes:
            kind = node.type
            if kind == "comment":
                continue
            self.check_line(previous, node)
            if kind == "variable_assignment":
                name = self.source(node.children[0])
                value = tuple(part for v in node.children_by_field_name("value") for part in self.word(v, depth))
                appends = any(child.type == "+=" for child in node.children)
                command.assignments.append((name, (Variable(name, f"${name}"), *value) if appends else value))
            elif kind == "file_redirect":
                self.redirect(node, command, depth)
            elif kind == "subshell":  # as in `time (a; b)`
                command.words.append((Substitution(self.script(node.children, depth), self.source(node)),))
            elif previous and previous.end_byte == node.start_byte and command.words:
                command.words[-1] += self.word(node, depth)
            else:
                command.words += self.words(node, depth)
            previous = node
        if command.words and command.words[0] and isinstance(first := command.words[0][0], str):
            self.doubtful |= first in _KEYWORDS or first in ("{", "}")
        return command

    def check_line(self, previous: Node | None, node: Node) -> None:
        if previous and self.data.find(b"\n", previous.end_byte, node.start_byte + 1) >= 0:
            self.lost_ends.add(previous.end_byte)

    def redirect(self, node: Node, stage: Simple | Block, depth: int) -> None:
        descriptor, operator, previous = "", "", None
        targets: list[Word] = []
        for child in node.children:
            if child.type == "file_descriptor":
                descriptor = self.source(child)
            elif not operator:
                operator = child.type
            elif child.type != "comment":
                self.check_line(previous, child)
                if previous and previous.end_byte == child.start_byte:
                    targets[-1] += self.word(child, depth)
                else:
                    targets.append(self.word(child, depth))
                previous = child
        closes = operator.endswith("-")
        target = targets.pop(0) if targets and not closes else ()
        # The grammar files the arguments that follow a redirect under it.
        if isinstance(stage, Simple):
            stage.words += targets
        first = target[0] if target and isinstance(target[0], str) else ""
        if first in self.heredocs:
            stage.redirects.append(Redirect("text", self.heredoc(self.heredocs[first], depth)))
        elif first.startswith(HERE_STRING):
            stage.redirects.append(Redirect("text", (first[1:], *target[1:], "\n")))
        elif operator == "<":
            stage.redirects.append(Redirect("read", target, descriptor in ("", "0")))
        elif closes and operator[0] == ">":
            stage.redirects.append(Redirect("elsewhere", (), descriptor in ("", "1")))
        elif ">" in operator and not (operator == ">&" and first.isdigit()):
            stage.redirects.append(Redirect("append" if ">>" in operator else "write", target, descriptor in ("", "1")))

    def heredoc(self, heredoc: Heredoc, depth: int) -> Word:
        if not heredoc.expands:
            return (heredoc.body,)
        parts: list[Part] = []
        at = 0
        for found in _IN_HEREDOC.finditer(heredoc.body):
            parts.append(heredoc.body[at : found.start()])
            at = found.end()
            if found[1]:
                parts.append(found[1].strip("\n"))
            elif name := found[2] or found[3]:
                parts.append(Variable(name, found[0], quoted=True))
            elif found[6] or found[0].startswith("$(("):
                self.doubtful |= bool(found[6])
                parts.append(found[0])
            else:
                inner = parse(found[4] or found[5] or "", depth + 1)
                self.doubtful |= inner.doubtful
                parts.append(Substitution(inner.script, found[0], quoted=True))
        return (*parts, heredoc.body[at:])

    def words(self, node: Node, depth: int) -> list[Word]:
        word = self.word(node, depth)
        if node.type == "concatenation" and "{" in word:
            return expand_braces(word)
        return [word]

    def word(self, node: Node, depth: int, quoted: bool = False) -> Word:
        kind, text = node.type, self.source(node)
        if kind in ("word", "number") and not node.child_count:
            return (text if "\\" not in text or _WINDOWS_PATH.match(text) else _BARE_ESCAPE.sub(r"\1", text),)
        if kind == "raw_string":
            return (text[1:-1],)
        if kind == "ansi_c_string":
            return (unescape(text[2:-1]),)
        if depth > MAX_NESTING:
            raise TooDeep
        bare = text.lstrip()
        space = text[: len(text) - len(bare)]  # inside quotes the grammar adds it to an expansion
        if kind in ("command_substitution", "process_substitution"):
            script = self.script(node.children, depth + 1)
            if kind == "process_substitution":  # its value is a path, whatever it prints
                script.append(alone(Block("branch", [])))
            return (space, Substitution(script, bare, quoted))
        if kind in ("simple_expansion", "expansion") and (name := _VARIABLE.fullmatch(bare)):
            return (space, Variable(name[1] or name[2], bare, quoted))
        parts: list[Part] = []
        edge = int(kind == "string")
        at = node.start_byte + edge
        for child in node.named_children:
            if child.type != "string_content":
                parts.append(_QUOTED_ESCAPE.sub(r"\1", self.text(at, child.start_byte)))
                parts += self.word(child, depth + (kind != "command_name"), quoted or bool(edge))
                at = child.end_byte
        parts.append(_QUOTED_ESCAPE.sub(r"\1", self.text(at, node.end_byte - edge)))
        if kind in _UNFOLLOWED:
            parts.append(_UNKNOWN)
        return tuple(part for part in parts if part != "") or ("",)
