"""Taking heredocs out of a command line before it is parsed.

The bash grammar misreads many of them (two on a line, one before `;` or a pipe, a body that starts with a backslash).
Each becomes a plain input redirect from a marker, which it reads well.
"""

import re

from msgspec import Struct

from skillcov import late

HEREDOC = "\ue000"
HERE_STRING = "\ue001"

_IN_CODE = late.pattern(
    r"""\\.|\$'(?:[^'\\]|\\.)*+'?|'[^']*+'?|(?<![^\s;&|(])\#[^\n]*|\$?\(\(|["()\n]|<<<[ \t]*
    |<<(?P<dash>-?)[ \t]*+(?P<end>(?>(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|<>()'"`\\])+))""",
    re.DOTALL | re.VERBOSE,
)
_IN_QUOTES = late.pattern(r'\\.|"|\$\(\(?', re.DOTALL)
_QUOTING = late.pattern(r"""['"\\]""")


class Heredoc(Struct, frozen=True):
    body: str
    expands: bool


def lift(source: str) -> tuple[str, list[Heredoc]]:
    """The source without heredoc bodies and line continuations, and the bodies in order."""
    if "<<" not in source and "\\\n" not in source:
        return source, []
    kept: list[str] = []
    heredocs: list[Heredoc] = []
    waiting: list[re.Match[str]] = []
    inside = ["("]
    copied = at = 0
    while found := (_IN_QUOTES if inside[-1] == '"' else _IN_CODE).search(source, at):
        token, at = found[0], found.end()
        replacement = None
        if token == "\\\n":
            replacement = ""
        elif token == inside[-1] == '"':
            inside.pop()
        elif token in ('"', "(", "$("):
            inside.append(token)
        elif token in ("((", "$(("):
            inside += ["((", "(("]
        elif token == ")" and len(inside) > 1:
            inside.pop()
        elif token.startswith("<<<"):
            replacement = f"<{HERE_STRING}"
        elif token.startswith("<<") and inside[-1] != "((":
            replacement = f"<{HEREDOC}{len(heredocs) + len(waiting)}"
            waiting.append(found)
        elif token == "\n" and waiting:
            for opener in waiting:
                heredoc, at = _body(source, at, opener, len(inside) > 1)
                heredocs.append(heredoc)
            waiting.clear()
            replacement = "\n"
        if replacement is not None:
            kept += [source[copied : found.start()], replacement]
            copied = at
    return "".join(kept) + source[copied:], heredocs + [Heredoc("", False)] * len(waiting)


def _body(source: str, start: int, opener: re.Match[str], in_substitution: bool) -> tuple[Heredoc, int]:
    """The body that begins at `start`, and where the source goes on. As in bash, the end of input also ends it."""
    delimiter = _QUOTING.sub("", opener["end"])
    indent = r"\t*+" if opener["dash"] else ""
    after = r"(?:\n|\Z|(?=\)))" if in_substitution else r"(?:\n|\Z)"
    end = re.compile(f"^{indent}{re.escape(delimiter)}{after}", re.MULTILINE).search(source, start)
    body = source[start : end.start()] if end else source[start:]
    if indent:
        body = re.sub(r"(?m)^\t+", "", body)
    return Heredoc(body, expands=delimiter == opener["end"]), end.end() if end else len(source)
