"""Sentences, and their words without the Markdown."""

import re

from skillcov import late
from skillcov.constraints.extraction.drafts import Passage
from skillcov.constraints.extraction.lexicon import FUNCTION_WORDS
from skillcov.constraints.extraction.outline import Block

MAX_SENTENCE = 1200

CODE = late.pattern(r"``[^\n]{1,400}?``|`[^`]{1,600}`")
_SHIELDED = late.pattern(rf"{CODE.pattern}|\([^()]{{0,300}}\)|\"[^\"]{{0,200}}\"|“[^”]{{0,200}}”")
_BOUNDARY = late.pattern(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!^\d)(?<!\.\.)(?<!\bal)[.!?][*_\"”)]{0,3}(?=\s+[^\sa-z])"
    r"|[。！？][*_」）]{0,3}|\n",
    re.MULTILINE,
)
TYPED_ITEM = late.pattern(r"\s*(?:\d{1,2}[．、）]|（\d{1,2}）|[①-⑳・])")
"""The list marks of Chinese and Japanese, which Markdown does not know."""
_STARTS_LINE = late.pattern(r"\s*(?:\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|[A-Z0-9]{1,2}[.)] |[→•☐✅❌✓✗⚠]|!`|\$\$)")
_RUNS_ON = late.pattern(r"(?:[,(]|\b(?:an?|the|of|to|in|on|for|with|and|or|by|from|is|are|use|as|at|that))$")
_LINK = late.pattern(r"!?\[([^\[\]]{0,200})\]\(([^()\s]{0,400})[^()]{0,100}\)")
_EMPHASIS = late.pattern(
    r"\*{2,3}|(?<![\w*])[*_](?=\w)([^*_\n]{1,200})[*_](?!\w)|(?<!\w)__(?=[A-Z])|</?(?:b|i|em|strong)>"
)
_DECORATION = late.pattern(r"^(?:\[![A-Z]+\]|\[[ xX]\]|[^\w`\"“'(\[<$/.~@&#%\\-]|-(?= )|[A-Z0-9]{1,2}[.)](?= ))+")


def sentences(block: Block) -> list[Passage]:
    text = block.text
    shape = shielded(text)
    found: list[Passage] = []
    start, line = 0, block.first
    ends = [match.end() for match in _BOUNDARY.finditer(shape) if match[0] != "\n" or _breaks(shape, match.start())]
    for end in (*ends, len(text)):
        piece = text[start:end]
        if words := piece.strip():
            first = line + piece.count("\n", 0, len(piece) - len(piece.lstrip()))
            found.append(Passage(first, first + words.count("\n"), words, opens=not found))
        start, line = end, line + piece.count("\n")
    return found


def _breaks(text: str, place: int) -> bool:
    """Whether a line end inside a paragraph ends a statement, and is no mere wrapping."""
    before, after = text[max(place - 200, 0) : place].rpartition("\n")[2], text[place + 1 : place + 80].lstrip()
    if before.endswith("  ") or _STARTS_LINE.match(after) or TYPED_ITEM.match(after):
        return True
    if before.endswith("`") and re.match(r"(?:If|When|For|Use|The) ", after):
        return True
    return after[:1].isupper() and not _RUNS_ON.search(before[-8:]) and not 70 <= len(before) <= 120


def shielded(text: str) -> str:
    """`text` at the same length, with the inside of code, brackets and quotations blanked out."""
    return _SHIELDED.sub(lambda match: match[0][0] + "¤" * (len(match[0]) - 2) + match[0][-1], text)


def plain(markdown: str) -> str:
    """One line without emphasis, check boxes or leading symbols. Code keeps its backticks; linked files get them."""
    code: list[str] = []

    def put_aside(match: re.Match[str]) -> str:
        code.append(match[0])
        return f"`{len(code) - 1}`"

    text = CODE.sub(put_aside, " ".join(markdown[:MAX_SENTENCE].split()))
    text = _LINK.sub(_link_text, text) if "](" in text else text
    text = _DECORATION.sub("", _EMPHASIS.sub(lambda match: match[1] or "", text)).strip()
    return re.sub(r"`(\d+)`", lambda m: code[int(m[1])] if int(m[1]) < len(code) else m[0], text) if code else text


def _link_text(link: re.Match[str]) -> str:
    words, file = link[1], link[2].partition("#")[0].removeprefix("./")
    if not file or ":" in file or "`" in words:
        return words
    return f"`{file}`" if file.endswith(words.removeprefix("./")) else f"{words} (`{file}`)"


def lowered(text: str) -> str:
    """`text` fit for the middle of a sentence. Names with inner capitals stay."""
    word = text.partition(" ")[0]
    ordinary = word == "A" or all(part[1:].islower() for part in word.split("-"))
    return word.lower() + text[len(word) :] if ordinary else text


def sentence_case(title: str) -> str:
    """A Title In Capitals as running text."""
    words = title.split(" ")
    long = [word for word in words if len(word) > 3 and word[0].isalpha() and word not in FUNCTION_WORDS]
    is_title = sum(word[0].isupper() for word in long) * 3 >= len(long) * 2
    return " ".join(map(lowered, words)) if is_title else lowered(title)
