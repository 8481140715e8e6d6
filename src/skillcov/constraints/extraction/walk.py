"""Going through a file's blocks, and tying lists, tables and code to the sentences that introduce them."""

import re

from msgspec import Struct
from msgspec.structs import replace

from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import Context, is_command, titled
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.from_code import CodeReader
from skillcov.constraints.extraction.from_prose import implied, instructions
from skillcov.constraints.extraction.from_tables import table_drafts
from skillcov.constraints.extraction.grammar import as_activity, as_condition, directives
from skillcov.constraints.extraction.outline import Block, outline, passage
from skillcov.constraints.extraction.sentences import plain, sentence_case, sentences, shielded

_POINTS_ON = re.compile(r"(?:follow|do|keep|ensure|apply|perform|complete|consider)\b.*\b(?:these|this|the following|below)\b")
_MAX_LISTED = 400


class _Lead(Struct):
    """The sentence before a list, table or code block."""

    text: str = ""
    source: Passage | None = None
    draft: Draft | None = None


def drafts_in(lines: list[str], body_line: int, *, background: bool) -> list[Draft]:
    """`background` is for a reference file, whose examples and tables bind only where a sentence says so."""
    blocks = outline(lines, body_line)
    walk = _Walk(lines, background, languages.is_foreign(" ".join(_prose(blocks))))
    walk.sections(blocks)
    return walk.drafts


def _prose(blocks: list[Block]) -> list[str]:
    return [text for block in blocks for text in ([block.text] if block.kind == "paragraph" else _prose(block.children))]


class _Walk:
    def __init__(self, lines: list[str], background: bool, foreign: bool) -> None:
        self.drafts: list[Draft] = []
        self._lines = lines
        self._background = background
        self._foreign = foreign
        self._code = CodeReader(lines, background=background)

    def sections(self, blocks: list[Block]) -> None:
        starts = [number for number, block in enumerate(blocks) if block.kind == "heading"]
        self._blocks(blocks[: starts[0] if starts else None], Context())
        above: list[tuple[int, Context]] = [(0, Context())]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            heading = blocks[start]
            while above[-1][0] >= heading.level:
                above.pop()
            is_title = start == starts[0] and heading.level == 1 and not re.match(r"(?i)step", heading.text)
            context = above[-1][1] if is_title else titled(above[-1][1], plain(heading.text))
            above.append((heading.level, context))
            count = len(self.drafts)
            self._blocks(blocks[start + 1 : end], context)
            is_leaf = end == len(blocks) or blocks[end].level <= heading.level
            if len(self.drafts) == count and is_leaf and (context.step or context.role == "rules" or heading.text[:1].isdigit()):
                self._heading(heading, above[-2][1], context)

    def _heading(self, heading: Block, outer: Context, context: Context) -> None:
        """A step or a rule that only its heading states."""
        said = directives(sentence_case(context.title))
        if said and context.role != "aside" and (is_command(context.title) or said[0].negative):
            source = passage(self._lines, heading.first, heading.last)
            self.drafts.append(Draft(shall=said[0].shall, when=outer.when, negative=said[0].negative, step=context.step, passages=[source]))

    def _blocks(self, blocks: list[Block], context: Context, lead: _Lead | None = None) -> None:
        lead = lead or _Lead()
        for number, block in enumerate(blocks):
            if context.role == "aside":
                self._aside(block, context)
                continue
            inner = self._under(lead, context) if block.kind != "paragraph" else context
            if block.kind == "paragraph":
                following = blocks[number + 1].kind if number + 1 < len(blocks) else ""
                lead = self._paragraph(sentences(block), context, following)
                continue
            if inner.role == "aside":
                self._forget(lead.draft)
            elif block.kind == "list":
                self._list(block, inner, lead)
            elif block.kind == "code":
                self.drafts += self._code.drafts(block, inner, lead.source.text if lead.source else "", lead.draft)
            elif block.kind == "table":
                self.drafts += table_drafts(block, self._lines, inner, lead.draft, background=self._background)
            lead = _Lead()

    def _aside(self, block: Block, context: Context) -> None:
        """Even where a skill only says what it is for, a prohibition binds."""
        if block.kind == "paragraph":
            said = (draft for part in sentences(block) for draft in instructions(part, context, foreign=self._foreign))
            self.drafts += [draft for draft in said if draft.negative and not re.search(r"skill|\bfor$", draft.shall)]

    def _paragraph(self, parts: list[Passage], context: Context, following: str) -> _Lead:
        said: list[Draft] = []
        for part in parts:
            said = instructions(part, context, foreign=self._foreign, before_code=following == "code" and part is parts[-1])
            self.drafts += said
        if not parts:
            return _Lead()
        text = plain(parts[-1].text)
        introduces = text.endswith((":", "：")) or following == "code" or not re.search(r"[.!?。]$", text)
        return _Lead(text, parts[-1], said[-1] if said else None) if introduces else _Lead()

    def _under(self, lead: _Lead, context: Context) -> Context:
        """The context of what a lead-in introduces."""
        text = lead.text.rstrip(" :：.")
        if not text:
            return context
        if lead.draft and lead.draft.stated:
            return replace(context, when=lead.draft.when, stated=True, source=lead.source)
        when, tail = as_condition(text[: (shielded(text) + ", ").index(", ")])
        if "this skill" in text.lower() and re.search(r"(?i)\b(?:when|if|for|provides|covers|helps|can|includes)\b", text) and not when and not tail:
            return replace(context, role="aside")
        if when or re.match(r" (?:before|after) ", tail):
            return replace(context, when=when or context.when, stated=bool(when), tail=tail, source=lead.source)
        if text.count(" ") < 5 and not (lead.draft and " " in text and lead.draft.negative):
            inner = titled(context, text)
            return replace(inner, source=lead.source) if inner.role == "forbidden" else inner
        return context

    def _list(self, block: Block, context: Context, lead: _Lead) -> None:
        items = [(item, sentences(item.children[0]) if item.children and item.children[0].kind == "paragraph" else []) for item in block.children]
        owner = lead.draft
        if owner:
            own = sum(bool(parts and instructions(parts[0], replace(context, role=""), foreign=self._foreign)) for _, parts in items)
            if own * 2 < len(items) and not self._foreign and not _POINTS_ON.match(owner.shall):
                self._complete(owner, block, [parts for _, parts in items])
                for item, parts in items:
                    self._item(item, parts, replace(context, role="background"), block.ordered)
                return
            if "order" in owner.shall:
                owner.passages.append(passage(self._lines, block.first, block.last))
            elif _POINTS_ON.match(owner.shall) or owner.shall.count(" ") < 4:
                self._forget(owner)
                if owner.negative:
                    context = replace(context, role="forbidden", source=lead.source)
                elif not context.stated and not _POINTS_ON.match(owner.shall) and " " in owner.shall:
                    context = replace(context, when=as_activity(sentence_case(owner.shall)))
                elif _POINTS_ON.match(owner.shall):
                    context = replace(context, role="steps" if block.ordered else "rules")
        for item, parts in items:
            self._item(item, parts, context, block.ordered)

    def _complete(self, owner: Draft, block: Block, items: list[list[Passage]]) -> None:
        """The items finish the sentence of their lead-in."""
        listed = "; ".join(plain(parts[0].text).rstrip(".;,:") for parts in items if parts)
        owner.shall += f": {listed if len(listed) <= _MAX_LISTED else listed[:_MAX_LISTED].rpartition('; ')[0] + '; ...'}"
        owner.passages.append(passage(self._lines, block.first, block.last))

    def _item(self, item: Block, parts: list[Passage], context: Context, ordered: bool) -> None:
        if ordered and context.role not in ("rules", "checklist", "forbidden"):
            context = replace(context, step=True)
        rest = item.children[1:] if parts else item.children
        count = len(self.drafts)
        lead = self._paragraph(parts, context, rest[0].kind if rest else "")
        if parts and len(self.drafts) == count and not (rest and rest[0].kind in ("list", "code")):
            if draft := implied(parts[0], context, foreign=self._foreign, ordered=ordered):
                self.drafts.append(draft)
        elif parts and rest and not lead.source:
            lead = _Lead(plain(parts[-1].text), parts[-1], self.drafts[-1] if len(self.drafts) > count else None)
        self._blocks(rest, context, lead)

    def _forget(self, draft: Draft | None) -> None:
        if draft and self.drafts and self.drafts[-1] is draft:
            self.drafts.pop()
