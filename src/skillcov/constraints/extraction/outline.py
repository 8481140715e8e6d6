"""The blocks of a Markdown file, with their lines."""

import re
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from skillcov import late
from skillcov.constraints.extraction.drafts import Passage

_LONE_TAG = late.pattern(r"\s*</?[A-Za-z][\w-]*(?: [^<>]*)?>\s*")
# `skillcov strengthen` repeats rules between these lines. They are no new constraints.
_RESTATED, _RESTATED_END = "<!-- skillcov:restated -->", "<!-- /skillcov:restated -->"
_OPENERS: dict[str, Literal["list", "item", "table", "row"]] = {
    "bullet_list": "list",
    "ordered_list": "list",
    "list_item": "item",
    "table": "table",
    "tr": "row",
}


class Block(Struct):
    kind: Literal["heading", "paragraph", "cell", "code", "list", "item", "table", "row"]
    first: int
    last: int
    text: str = ""
    level: int = 0
    """Of a heading."""
    language: str = ""
    ordered: bool = False
    children: list["Block"] = []


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    # Skills wrap indented instructions in tags such as <rules>, which are then neither HTML nor code.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 40}).enable("table")
    return parser.disable(["code", "reference", "inline", "text_join"])


def outline(lines: list[str], body_line: int = 1) -> list[Block]:
    """Block quotes are opened up. Comments and tags on a line of their own are left out."""
    top: list[Block] = []
    inside = [top]
    tokens = _parser().parse("\n".join(visible(lines, body_line)))
    for number, token in enumerate(tokens):
        name, _, edge = token.type.rpartition("_")
        first, last = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
        if name in _OPENERS and edge == "open":
            while last > first and not lines[last - 1].strip():
                last -= 1
            inside[-1].append(Block(_OPENERS[name], first, last, ordered=name == "ordered_list"))
            inside.append(inside[-1][-1].children)
        elif name in _OPENERS:
            inside.pop()
        elif token.type == "fence":
            language = re.split(r"[\s{:,]", token.info.strip().lower())[0]
            inside[-1].append(Block("code", first, last, token.content, language=language))
        elif token.type == "inline":
            opener = tokens[number - 1]
            if opener.type == "heading_open":
                inside[-1].append(Block("heading", first, last, token.content, level=int(opener.tag[1])))
            else:
                inside[-1].append(
                    Block("cell" if opener.tag in ("td", "th") else "paragraph", first, last, token.content)
                )
    return top


def passage(lines: list[str], first: int, last: int) -> Passage:
    return Passage(first, last, "\n".join(lines[first - 1 : last]))


def visible(lines: list[str], body_line: int) -> list[str]:
    """`lines`, with those blanked that hold nothing for extraction."""
    shown = [""] * (body_line - 1)
    hidden_until = 0
    for number, line in enumerate(lines[body_line - 1 :], body_line):
        if "<" in line and number > hidden_until:
            if line.strip() == _RESTATED:
                ends = (
                    n for n in range(number, min(number + 500, len(lines) + 1)) if lines[n - 1].strip() == _RESTATED_END
                )
                hidden_until = next(ends, number)
            elif line.lstrip().startswith("<!--"):
                ends = (n for n in range(number, min(number + 200, len(lines) + 1)) if "-->" in lines[n - 1])
                end = next(ends, 0)
                hidden_until = end if end and lines[end - 1].rstrip().endswith("-->") else 0
            elif _LONE_TAG.fullmatch(line):
                hidden_until = number
        # The parser would take a lone carriage return for a line end.
        shown.append("" if number <= hidden_until else line.replace("\r", " "))
    return shown
