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
from skillcov.constraints.extraction.grammar import OTHERWISE, as_activity, as_condition, directives
from skillcov.constraints.extraction.outline import Block, outline, passage
from skillcov.constraints.extraction.sentences import plain, sentence_case, sentences, shielded

_POINTS_ON = re.compile(
    r"(?:follow(?! the rule:)|do|keep|ensure|apply|perform|complete|consider)\b.*\b(?:these|this|the following|below)\b"
)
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
    return _completed(walk.drafts)


def _completed(drafts: list[Draft]) -> list[Draft]:
    """Spells out each "otherwise", and leaves out a bare verb such as "return:", which says nothing alone."""
    condition = ""
    for draft in drafts:
        if draft.when == OTHERWISE:
            draft.when = f"it is not the case that {condition}" if condition else "no earlier case applies"
        else:
            condition = draft.when if draft.stated else ""
    return [draft for draft in drafts if " " in draft.shall or draft.stated or not draft.shall.isascii()]


def _prose(blocks: list[Block]) -> list[str]:
    return [
        text for block in blocks for text in ([block.text] if block.kind == "paragraph" else _prose(block.children))
    ]


def _items(block: Block) -> list[tuple[Block, list[Passage]]]:
    """A list's items, each with the sentences that it starts with."""
    return [
        (item, sentences(item.children[0]) if item.children and item.children[0].kind == "paragraph" else [])
        for item in block.children
    ]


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
            if is_title and len(starts) > 1:
                self._leave_out_summary(blocks[start + 1], count)
            elif exception := re.fullmatch(r"(?i)when not to (.+)", context.title):
                self._exceptions(exception[1], blocks[start + 1 : end], context, count)
            is_leaf = end == len(blocks) or blocks[end].level <= heading.level
            if (
                len(self.drafts) == count
                and is_leaf
                and (context.step or context.role == "rules" or heading.text[:1].isdigit())
            ):
                self._heading(heading, above[-2][1], context)

    def _leave_out_summary(self, block: Block, count: int) -> None:
        """ "Convert videos to GIF." under the title says what the skill is for."""
        if block.kind == "paragraph" and len(self.drafts) > count:
            draft = self.drafts[count]
            opens = block.text.startswith(draft.passages[0].text) and len(draft.passages) == 1
            if opens and not (
                draft.negative
                or draft.stated
                or re.search(r"(?i)`|\b(?:must|always|only|before)\b", draft.passages[0].text)
            ):
                del self.drafts[count]

    def _exceptions(self, action: str, blocks: list[Block], context: Context, count: int) -> None:
        """The cases that are listed under "When not to ..."."""
        block = next((block for block in blocks if block.kind == "list"), None)
        if block and len(self.drafts) == count and context.role != "aside":
            draft = Draft(
                shall=f"not {sentence_case(action)} in these cases", when=context.when, negative=True, passages=[]
            )
            self._complete(draft, block, [parts for _, parts in _items(block)])
            self.drafts.append(draft)

    def _heading(self, heading: Block, outer: Context, context: Context) -> None:
        """A step or a rule that only its heading states."""
        said = directives(sentence_case(context.title))
        if said and context.role != "aside" and (is_command(context.title) or said[0].negative):
            source = passage(self._lines, heading.first, heading.last)
            self.drafts.append(
                Draft(
                    shall=said[0].shall,
                    when=outer.when,
                    negative=said[0].negative,
                    step=context.step,
                    passages=[source],
                )
            )

    def _blocks(self, blocks: list[Block], context: Context, lead: _Lead | None = None) -> None:
        lead = lead or _Lead()
        for number, block in enumerate(blocks):
            if context.role == "aside":
                self._aside(block, context, lead)
                lead = _Lead(plain(block.text))
                continue
            inner = self._under(lead, context) if block.kind != "paragraph" else context
            if block.kind == "paragraph":
                following = blocks[number + 1].kind if number + 1 < len(blocks) else ""
                lead = self._paragraph(sentences(block), context, following)
                continue
            if inner.role == "aside":
                self._forget(lead.draft)
                self._aside(block, inner, _Lead())
            elif block.kind == "list":
                self._list(block, inner, lead)
            elif block.kind == "code":
                self.drafts += self._code.drafts(block, inner, lead.source.text if lead.source else "", lead.draft)
            elif block.kind == "table":
                self.drafts += table_drafts(block, self._lines, inner, lead.draft, background=self._background)
            lead = _Lead()

    def _aside(self, block: Block, context: Context, lead: _Lead) -> None:
        """Where a skill says what it is for, a prohibition still binds, and so does when to use one of its methods."""
        chooses = re.fullmatch(r"(?i)when to use(?: it)?|use (?:it )?when", context.title) and "skill" not in lead.text
        if block.kind == "list" and chooses and context.topic:
            self.drafts.append(Draft(shall=f"use {context.topic} in these cases", passages=[]))
            self._complete(self.drafts[-1], block, [parts for _, parts in _items(block)])
        elif block.kind == "paragraph":
            said = (draft for part in sentences(block) for draft in instructions(part, context, foreign=self._foreign))
            self.drafts += [draft for draft in said if draft.negative and not re.search(r"skill|\bfor$", draft.shall)]

    def _paragraph(self, parts: list[Passage], context: Context, following: str) -> _Lead:
        said: list[Draft] = []
        for part in parts:
            said = instructions(
                part, context, foreign=self._foreign, before_code=following == "code" and part is parts[-1]
            )
            self.drafts += said
            # What follows an opening "If ..." is about the same case, unless it names its own.
            if part is parts[0] and said and said[0].stated and re.match(r"\W*(?:If|When) ", part.text):
                context = replace(context, when=said[0].when, stated=False)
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
        if (
            "this skill" in text.lower()
            and re.search(r"(?i)\b(?:when|if|for|provides|covers|helps|can|includes)\b", text)
            and not when
            and not tail
        ):
            return replace(context, role="aside")
        if when or re.match(r" (?:before|after) ", tail):
            return replace(context, when=when or context.when, stated=bool(when), tail=tail, source=lead.source)
        if text.count(" ") < 5 and not (lead.draft and (lead.draft.negative or _POINTS_ON.match(lead.draft.shall))):
            inner = titled(context, text)
            return replace(inner, source=lead.source) if inner.role == "forbidden" else inner
        return context

    def _list(self, block: Block, context: Context, lead: _Lead) -> None:
        items = _items(block)
        if context.role == "example" and not any(
            re.search(r"`", passage(self._lines, item.first, item.last).text) for item, _ in items
        ):
            return  # a story about one case
        owner = lead.draft
        if owner:
            own = sum(
                bool(parts and instructions(parts[0], replace(context, role=""), foreign=self._foreign))
                for _, parts in items
            )
            if own * 2 < len(items) and not self._foreign and not _POINTS_ON.match(owner.shall):
                self._complete(owner, block, [parts for _, parts in items])
                for item, parts in items:
                    if len(parts) > 1 or len(item.children) > 1:
                        self._item(item, parts[1:] or parts, replace(context, role="background"), block.ordered)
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
        owner.shall += (
            f": {listed if len(listed) <= _MAX_LISTED else listed[:_MAX_LISTED].rpartition('; ')[0] + '; ...'}"
        )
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
        title = self.drafts[-1] if len(self.drafts) == count + 1 and len(parts) == 1 else None
        self._blocks(rest, context, lead)
        # A bold "Prepare the data" over the instructions for it is only their title.
        headed = (
            title
            and len(self.drafts) > count + 1
            and self.drafts[count] is title
            and len(title.passages) <= 1 + bool(context.source)
        )
        if headed and title and not title.negative and re.fullmatch(r"\*\*[^*`]{1,40}\*\*:?", parts[0].text):
            del self.drafts[count]

    def _forget(self, draft: Draft | None) -> None:
        if draft and self.drafts and self.drafts[-1] is draft:
            self.drafts.pop()
