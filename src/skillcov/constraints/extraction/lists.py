"""Lists that give one constraint as a whole."""

import re

from msgspec import Struct

from skillcov.constraints.extraction.context import Context
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.outline import Block
from skillcov.constraints.extraction.sentences import plain, sentences

_MAX_LISTED = 400


class Item(Struct, frozen=True):
    opening: list[Passage]
    """The sentences of its first paragraph."""
    rest: list[Block]

    @property
    def text(self) -> str:
        return plain(self.opening[0].text).rstrip(".;,:") if self.opening else ""


def items_of(block: Block) -> list[Item]:
    return [
        Item(sentences(item.children[0]), item.children[1:])
        if item.children and item.children[0].kind == "paragraph"
        else Item([], item.children)
        for item in block.children
    ]


def complete(draft: Draft, items: list[Item], source: Passage) -> Draft:
    """Lets the items finish the sentence that introduces them."""
    listed = "; ".join(filter(None, (item.text for item in items)))
    draft.shall += f": {listed}" if len(listed) <= _MAX_LISTED else f": {listed[:_MAX_LISTED].rpartition(' ')[0]} ..."
    draft.passages.append(source)
    return draft


def choices(items: list[Item], source: Passage, context: Context) -> list[Draft]:
    """A list of named options or settings, each with its meaning, tells the agent which to use for what."""
    named = sum(bool(re.match(r"`[^`]+`\S* \S|[\w.-]+ ?= ?\S+: ", item.text)) for item in items)
    if len(items) < 2 or named * 3 < len(items) * 2 or context.role in ("background", "example"):
        return []
    return [complete(Draft(shall="use these as described", when=context.when, passages=[]), items, source)]
