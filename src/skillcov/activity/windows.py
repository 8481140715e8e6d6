"""Reading PowerShell and cmd command lines, as far as commands, reads and writes go."""

import re

from skillcov import late
from skillcov.activity.syntax import (
    MAX_NESTING,
    MAX_SOURCE,
    Block,
    Dialect,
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

_POWERSHELL = late.pattern(
    r"""(?P<space>[ \t,]+|`\n|<\#.*?(?:\#>|\Z)|\#[^\n]*)
    |@'[ \t]*\n(?P<here>.*?)(?:\n'@|\Z) |@"[ \t]*\n(?P<here_double>.*?)(?:\n"@|\Z)
    |'(?P<single>(?:[^']|'')*+)' |"(?P<double>(?:\$\([^()]*+\)|[^"`]|`.|"")*+)"
    |(?P<operator>&&|\|\||[|;\n]) |(?P<merge>[\d*]>&\d) |(?P<redirect>[\d*]?>>?) |(?P<call>&)
    |(?P<open>[$@]?\(|@?\{) |(?P<close>[)}])
    |(?P<bare>(?:\$\{[\w:]+\}|`.|[^\s,'"|;&(){}>])++) |(?P<stray>.)""",
    re.DOTALL | re.VERBOSE,
)
_CMD = late.pattern(
    r"""(?P<space>[ \t]+|\^\n|(?<![^\n])(?:@?(?i:rem)\b|::)[^\n]*|@) |"(?P<double>[^"\n]*+)"
    |(?P<merge>\d?>&\d) |(?P<operator>&&|\|\||[|&\n]) |(?P<redirect>\d?>>?|<) |(?P<open>\() |(?P<close>\))
    |(?P<bare>(?:\^.|[^\s"|&()<>])++) |(?P<stray>.)""",
    re.DOTALL | re.VERBOSE,
)
_IN_POWERSHELL_TEXT = late.pattern(
    r'`(?P<escape>.)|\$\{?(?P<name>(?:env:)?\w+)\}?|\$\((?P<code>[^()]*+)\)|""', re.DOTALL
)
_IN_CMD_TEXT = late.pattern(r"\^(?P<escape>.)|%(?P<name>\w+)%")
_ASSIGNMENT = late.pattern(r"(\$(?:env:)?\w+)[ \t]*(\+?)=(?!=)[ \t]*")
_KEYWORDS = {"if", "elseif", "else", "for", "foreach", "while", "do", "switch", "try", "catch", "finally", "function"}
_EXPRESSION = late.pattern(r"""[$'"(\[@!+-]|\d+\b|(?:return|throw|param|break|continue)\b""", re.IGNORECASE)


def parse(source: str, dialect: Dialect, depth: int = 0) -> Parsed:
    if len(source) > MAX_SOURCE:
        return Parsed([], True)
    reader = _Reader(source.replace("\r\n", "\n"), dialect)
    try:
        script = reader.script(depth)
    except TooDeep:
        return Parsed([], True)
    return Parsed(script, reader.doubtful or reader.unclosed != 0)


class _Reader:
    def __init__(self, source: str, dialect: Dialect) -> None:
        self.source = source
        self.dialect = dialect
        self.powershell = dialect == "powershell"
        self.tokens = _POWERSHELL if self.powershell else _CMD
        self.at = 0
        self.unclosed = 0
        self.doubtful = False

    def script(self, depth: int) -> Script:
        """Read up to a closing bracket or the end."""
        if depth > MAX_NESTING:
            raise TooDeep
        script: Script = []
        operator, variable, start = "", "", 0
        while True:
            stage, assigned, end = self.stage(depth)
            if assigned:
                variable, start, operator = assigned, len(script), ""
            if stage:
                join(script, operator, stage)
            if stage or end != "\n":
                operator = end
            if variable and operator != "|":
                script[start:] = [alone(Simple([], [(variable, (Substitution(script[start:], f"${variable}"),))]))]
                variable = ""
            if end in ("", ")", "}"):
                return script

    def stage(self, depth: int) -> tuple[Simple | Block | None, str, str]:
        """The next stage, the variable that its pipeline is assigned to, and the token that ended it."""
        command = Simple([])
        blocks: Script = []
        assigned = redirect = end = ""
        adjacent = called = False
        while found := self.tokens.match(self.source, self.at):
            kind, token, first = found.lastgroup or "", found[0], not command.words
            if first and self.powershell and (assignment := _ASSIGNMENT.match(self.source, self.at)):
                assigned, self.at = assignment[1][1:].lower(), assignment.end()
                if assignment[2]:
                    command = Simple([(Variable(assigned, assignment[1]),)], expression=True)
                continue
            self.at = found.end()
            if kind in ("operator", "close"):
                end = token
                self.unclosed -= kind == "close"
                break
            if kind in ("space", "merge", "call", "redirect", "stray"):
                redirect = token if kind == "redirect" else redirect
                self.doubtful |= kind == "stray" and not token.isspace()
                called, adjacent = called or kind == "call", False
                continue
            if first and self.powershell and not called:
                command.expression = bool(_EXPRESSION.match(token))
            if kind == "open":
                self.unclosed += 1
                inner = self.script(depth + 1)
                if token == "@{":
                    inner = []
                if token == "{" or not self.powershell:
                    blocks.append(alone(Block("branch", inner)))
                    continue
                word: Word = (Substitution(inner, self.source[found.start() : self.at], quoted=True),)
            else:
                word = self.word(kind, found[kind], depth)
            if redirect:
                command.redirects.append(_redirect(redirect, word))
            elif adjacent and command.words:
                command.words[-1] += word
            else:
                command.words.append(word)
            redirect, adjacent = "", not redirect
        return self.shape(command, blocks), assigned, end

    def shape(self, command: Simple, blocks: Script) -> Simple | Block | None:
        first = command.words[0][0] if command.words else ""
        name = first.lower() if isinstance(first, str) and not command.expression else ""
        parts = [part for word in command.words for part in word]
        if name == "set" and not self.powershell and len(command.words) > 1:
            head, *tail = command.words[1]
            variable, equals, value = head.partition("=") if isinstance(head, str) else ("", "", "")
            if equals:
                more = [part for word in command.words[2:] for part in (" ", *word)]
                return Simple([], [(variable.lower(), (value, *tail, *more))])
        if name in _KEYWORDS:
            conditions = [part.script for part in parts if isinstance(part, Substitution)]
            if name == "foreach" and (loop := _loop(conditions, blocks)):
                return loop
            # cmd lets a command follow its condition with no brackets, and which word starts it is not worked out.
            self.doubtful |= not self.powershell and not blocks
            return Block("branch", [chain for script in conditions for chain in script] + blocks)
        if blocks:
            return Block("group", [alone(command), *blocks], redirects=command.redirects if not command.words else [])
        return command if command.words or command.redirects else None

    def word(self, kind: str, text: str, depth: int) -> Word:
        if kind in ("single", "here"):
            return (text.replace("''", "'") if kind == "single" else text,)
        parts: list[Part] = []
        at = 0
        for found in (_IN_POWERSHELL_TEXT if self.powershell else _IN_CMD_TEXT).finditer(text):
            parts.append(text[at : found.start()])
            at = found.end()
            if found["escape"]:
                controls = {"n": "\n", "t": "\t", "r": "\r"} if self.powershell else {}
                parts.append(controls.get(found["escape"], found["escape"]))
            elif found["name"]:
                parts.append(Variable(found["name"].lower(), found[0], quoted=True))
            elif found["code"] is not None:
                parts.append(Substitution(parse(found["code"], self.dialect, depth + 1).script, found[0], quoted=True))
            else:
                parts.append('"')
        return tuple(part for part in (*parts, text[at:]) if part != "") or ("",)


def _redirect(operator: str, target: Word) -> Redirect:
    if operator == "<":
        return Redirect("read", target)
    return Redirect("append" if ">>" in operator else "write", target, operator[0] in ">1*")


def _loop(conditions: list[Script], blocks: Script) -> Block | None:
    """`foreach ($name in values) { ... }`."""
    match conditions:
        case [[[pipeline]]] if isinstance(head := pipeline.stages[0], Simple) and len(pipeline.stages) == 1:
            match head.words:
                case [(Variable(name=name),), ("in",), *values]:
                    bodies = [stage.body for [only] in blocks for stage in only.stages if isinstance(stage, Block)]
                    return Block("loop", [chain for body in bodies for chain in body], name, values)
    return None
