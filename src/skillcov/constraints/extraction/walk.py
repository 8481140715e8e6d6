"""Going through a section's blocks, and tying lists, tables and code to the sentences that introduce them."""

import re

from msgspec import Struct
from msgspec.structs import replace

from skillcov import late
from skillcov.constraints.extraction.context import WHOLE_EXAMPLE, Context, titled
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.examples import remark_of
from skillcov.constraints.extraction.from_code import CodeReader
from skillcov.constraints.extraction.from_prose import after_label, implied, instructions
from skillcov.constraints.extraction.from_tables import table_drafts
from skillcov.constraints.extraction.grammar import as_activity, as_condition
from skillcov.constraints.extraction.lists import Item, choices, complete, items_of
from skillcov.constraints.extraction.outline import Block, passage
from skillcov.constraints.extraction.pairs import with_remedies
from skillcov.constraints.extraction.sentences import plain, sentence_case, sentences, shielded
from skillcov.constraints.extraction.titles import is_command

_POINTS_ON = late.pattern(
    r"(?:follow(?! the rule:)|do|keep|ensure|apply|perform|complete|consider)\b.*\b(?:these|this|the following|below)\b"
)
_ABOUT_THE_SKILL = late.pattern(r"(?i)this skill.*\b(?:when|if|for|provides|covers|helps|can|includes)\b")
_CLAUSE = late.pattern(r"^\w+s |:| [—–-] |\b(?:is|are|has|have|will|does)\b")
_BOLD_TITLE = late.pattern(r"\*\*[^*`]{1,40}\*\*:?")


class _Lead(Struct, frozen=True):
    """The sentence before a list, table or code block."""

    text: str = ""
    source: Passage | None = None
    draft: Draft | None = None


class Walk:
    def __init__(self, lines: list[str], *, background: bool, foreign: bool) -> None:
        self._drafts: list[Draft] = []
        self._lines = lines
        self._background = background
        self._foreign = foreign
        self._code = CodeReader(lines, background=background)

    def drafts(self, blocks: list[Block], context: Context) -> list[Draft]:
        self._drafts = []
        self._blocks(blocks, context, _Lead())
        return self._drafts

    def _blocks(self, blocks: list[Block], context: Context, lead: _Lead) -> None:
        for number, block in enumerate(blocks):
            if context.role == "aside":
                self._aside(block, context, lead)
                lead = _Lead(block.text)
            elif block.kind == "paragraph":
                following = blocks[number + 1].kind if number + 1 < len(blocks) else ""
                lead = self._paragraph(sentences(block), context, following)
            else:
                self._introduced(block, _under(lead, context), lead)
                lead = _Lead()
                if block.kind == "list" and context.role == "forbidden":  # what follows the mistakes is advice
                    context = replace(context, role="")

    def _introduced(self, block: Block, context: Context, lead: _Lead) -> None:
        if context.role == "aside":
            self._forget(lead.draft)
            self._aside(block, context, lead)
        elif block.kind == "list":
            self._list(block, context, lead)
        elif block.kind == "code":
            self._drafts += self._code.drafts(block, context, lead.source.text if lead.source else "", lead.draft)
        elif block.kind == "table":
            self._drafts += table_drafts(block, self._lines, context, lead.draft, background=self._background)

    def _aside(self, block: Block, context: Context, lead: _Lead) -> None:
        """Where a skill says what it is for, a prohibition still binds, and so does when to use one of its methods."""
        chooses = re.fullmatch(r"(?i)when to use(?: it)?|use (?:it )?when", context.title) and "skill" not in lead.text
        if block.kind == "list" and chooses and context.topic:
            draft = Draft(shall=f"use {context.topic} in these cases", passages=[])
            self._drafts.append(complete(draft, items_of(block), self._source(block)))
        elif block.kind == "paragraph":
            said = (draft for part in sentences(block) for draft in instructions(part, context, foreign=self._foreign))
            self._drafts += [draft for draft in said if draft.negative and not re.search(r"skill|\bfor$", draft.shall)]

    def _paragraph(self, parts: list[Passage], context: Context, following: str) -> _Lead:
        said: list[Draft] = []
        found: list[Draft] = []
        for part in parts:
            before_code = following == "code" and part is parts[-1]
            if _only_labels(part, following) and len(parts) == 1:
                break
            said = instructions(part, context, foreign=self._foreign, before_code=before_code)
            found += said
            if part is parts[0] and len(parts) > 1 and said:
                context = after_label(part, context)
            # What follows an opening "If ..." is about the same case, unless it names its own.
            if part is parts[0] and said and said[0].stated and re.match(r"\W*(?:If|When) ", part.text):
                context = replace(context, when=said[0].when, stated=False)
        self._drafts += (found := with_remedies(found))
        said = found[-1:] if said else []
        text = plain(parts[-1].text) if parts else ""
        introduces = text and (following == "code" or not text.endswith((".", "!", "?", "。")))
        return _Lead(text, parts[-1], said[-1] if said else None) if introduces else _Lead()

    def _list(self, block: Block, context: Context, lead: _Lead) -> None:
        items, source, owner = items_of(block), self._source(block), lead.draft
        if context.role == "example" and "`" not in source.text:
            return  # a story about one case
        if owner and self._only_finish(items, owner, context):
            complete(owner, items, source)
            for item in items:
                if item.opening[1:] or item.rest:
                    further = Item(item.opening[1:] or item.opening, item.rest)
                    self._item(further, replace(context, role="background"), block.ordered)
            return
        if owner and "order" in owner.shall:
            owner.passages.append(source)
        elif owner and (_POINTS_ON.match(owner.shall) or owner.shall.count(" ") < 4):
            self._forget(owner)
            context = _handed_down(owner, lead, context, block.ordered)
        count = len(self._drafts)
        gave = [self._item(item, context, block.ordered) for item in items]
        if not context.role and not self._background and sum(gave) * 3 >= len(items) * 2:
            self._among_rules(items, gave, context, count)
        if (len(self._drafts) - count) * 3 <= len(items) and not self._background:
            self._drafts += choices(items, source, context)

    def _among_rules(self, items: list[Item], gave: list[bool], context: Context, start: int) -> None:
        """In a list of rules, "Braces on their own line" is one too."""
        for item in (item for item, done in zip(items, gave, strict=True) if not done):
            if len(item.opening) == 1 and not item.rest and not _CLAUSE.search(shielded(item.text)):
                rules = replace(context, role="rules")
                self._drafts += implied(item.opening[0], rules, foreign=self._foreign, ordered=False)
        self._drafts[start:] = sorted(self._drafts[start:], key=lambda draft: draft.passages[0].first)

    def _only_finish(self, items: list[Item], owner: Draft, context: Context) -> bool:
        """Whether the items are the end of their lead-in's sentence, and no rules of their own."""
        if self._foreign or _POINTS_ON.match(owner.shall) or re.fullmatch(r"avoid(?: these.*)?|never|not", owner.shall):
            return False
        bare = replace(context, role="")
        own = sum(bool(item.opening and instructions(item.opening[0], bare, foreign=False)) for item in items)
        return own * 2 < len(items)

    def _item(self, item: Item, context: Context, ordered: bool) -> bool:
        """Says whether the item gave a draft."""
        if ordered and context.role not in ("rules", "checklist", "forbidden"):
            context = replace(context, step=True)
        following = item.rest[0].kind if item.rest else ""
        count = len(self._drafts)
        lead = self._paragraph(item.opening, context, following)
        said = self._drafts[count:]
        if item.opening and not said and following not in ("list", "code"):
            self._drafts += implied(item.opening[0], context, foreign=self._foreign, ordered=ordered)
        elif item.opening and item.rest and not lead.source:
            lead = _Lead(plain(item.opening[-1].text), item.opening[-1], said[-1] if said else None)
        words = [draft.shall for draft in said]
        self._blocks(item.rest, context, lead)
        # A bold "Prepare the data" over the instructions for it is only their title.
        is_title = len(said) == 1 and not said[0].negative and _BOLD_TITLE.fullmatch(said[0].passages[0].text)
        if is_title and len(self._drafts) > count + 1 and [self._drafts[count].shall] == words:
            del self._drafts[count]
        return len(self._drafts) > count

    def _source(self, block: Block) -> Passage:
        return passage(self._lines, block.first, block.last)

    def _forget(self, draft: Draft | None) -> None:
        if self._drafts and self._drafts[-1] is draft:
            self._drafts.pop()


def _only_labels(sentence: Passage, following: str) -> bool:
    """Whether a line such as "Bad: don't do this" or a bold "Return values" is only the name of what follows."""
    if following == "code":
        return remark_of(sentence.text) is not None and sentence.text.rstrip("*_").endswith(":")
    title = plain(sentence.text).rstrip(":")
    named = following == "list" and _BOLD_TITLE.fullmatch(sentence.text) and title.istitle() and " " in title
    return bool(named) and not is_command(title) and not re.match(r"Never|Always|Avoid|Do|.*\b(?:Must|Should)", title)


def _under(lead: _Lead, context: Context) -> Context:
    """The context of what a lead-in introduces."""
    text = lead.text.rstrip(" :：.")
    if not text:
        return context
    if WHOLE_EXAMPLE.search(text):
        return replace(context, role="example")
    if remark_of(text):  # "Bad: nested loops" is about one example, and names no situation
        return replace(context, role=titled(context, text).role)
    if lead.draft and lead.draft.stated:
        return replace(context, when=lead.draft.when, stated=True, source=lead.source)
    when, tail = as_condition(text[: (shielded(text) + ", ").index(", ")])
    if when or re.match(r" (?:before|after) ", tail):
        return replace(context, when=when or context.when, stated=bool(when), tail=tail, source=lead.source)
    if _ABOUT_THE_SKILL.search(text):
        return replace(context, role="aside")
    if text.count(" ") < 5 and not (lead.draft and (lead.draft.negative or _POINTS_ON.match(lead.draft.shall))):
        inner = titled(context, text)
        return replace(inner, source=lead.source) if inner.role == "forbidden" else inner
    return context


def _handed_down(owner: Draft, lead: _Lead, context: Context, ordered: bool) -> Context:
    """What is left of a lead-in such as "Never:" or "Follow these steps:", whose items say it all."""
    if owner.negative:
        return replace(context, role="forbidden", source=lead.source)
    if _POINTS_ON.match(owner.shall):
        return replace(context, role="steps" if ordered else "rules")
    if context.stated or " " not in owner.shall:
        return context
    return replace(context, when=as_activity(sentence_case(owner.shall)))
