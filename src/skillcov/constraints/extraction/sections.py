"""Going through a file heading by heading."""

import re

from msgspec.structs import replace

from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import WHOLE_EXAMPLE, Context, titled
from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.grammar import OTHERWISE, directives
from skillcov.constraints.extraction.lists import complete, items_of
from skillcov.constraints.extraction.outline import Block, outline, passage
from skillcov.constraints.extraction.pairs import paired
from skillcov.constraints.extraction.sentences import plain, sentence_case
from skillcov.constraints.extraction.titles import is_command
from skillcov.constraints.extraction.walk import Walk


def drafts_in(lines: list[str], body_line: int, *, background: bool) -> list[Draft]:
    """`background` is for a reference file, whose examples and tables bind only where a sentence says so."""
    blocks = outline(lines, body_line)
    walk = Walk(lines, background=background, foreign=languages.is_foreign(" ".join(_prose(blocks))))
    starts = [number for number, block in enumerate(blocks) if block.kind == "heading"]
    drafts = paired(walk.drafts(blocks[: starts[0] if starts else None], Context()))
    above = [(0, Context())]
    found: list[Draft] = []
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        heading, body = blocks[start], blocks[start + 1 : end]
        follows_rules = above[-1][0] < heading.level and sum(not draft.code for draft in found) > 2
        if WHOLE_EXAMPLE.search(heading.text):  # it shows the whole file's rules
            follows_rules = sum(not draft.code for draft in drafts) * 3 > len(drafts) * 2
        while above[-1][0] >= heading.level:
            above.pop()
        outer = above[-1][1]
        is_title = start == starts[0] and heading.level == 1 and not re.match(r"(?i)step", heading.text)
        context = outer if is_title else titled(outer, plain(heading.text))
        context = replace(context, illustrates=follows_rules and context.role == "example")
        above.append((heading.level, context))
        found = paired(walk.drafts(body, context))
        if is_title and found and len(starts) > 1 and _is_summary(found[0], body[0]):
            del found[0]
        is_leaf = end == len(blocks) or blocks[end].level <= heading.level
        if not found and is_leaf and context.role != "aside":
            found = _from_heading(heading, body, lines, outer, context)
        drafts += found
    return _completed(drafts)


def _prose(blocks: list[Block]) -> list[str]:
    return [
        text for block in blocks for text in ([block.text] if block.kind == "paragraph" else _prose(block.children))
    ]


def _is_summary(draft: Draft, first: Block) -> bool:
    """A sentence such as "Convert videos to GIF." under the title says what the skill is for."""
    sentence = draft.passages[0].text
    binds = draft.negative or draft.stated or re.search(r"(?i)`|\b(?:must|always|only|before)\b", sentence)
    return first.text.startswith(sentence) and len(draft.passages) == 1 and not binds


def _from_heading(heading: Block, body: list[Block], lines: list[str], outer: Context, context: Context) -> list[Draft]:
    """A step or a rule that only its heading states."""
    source = passage(lines, heading.first, heading.last)
    cases = next((block for block in body if block.kind == "list"), None)
    if cases and (action := re.fullmatch(r"(?i)when not to (.+)", context.title)):
        draft = Draft(shall=f"not {sentence_case(action[1])} in these cases", negative=True, passages=[source])
        return [complete(draft, items_of(cases), passage(lines, cases.first, cases.last))]
    action = re.fullmatch(r"(?i)when to (?!use|apply|invoke)(.+)", context.title)
    if cases and action and not cases.ordered:
        draft = Draft(shall=f"{sentence_case(action[1])} in these cases", passages=[source])
        return [complete(draft, items_of(cases), passage(lines, cases.first, cases.last))]
    if not (context.step or context.role == "rules" or heading.text[:1].isdigit()):
        return []
    return [
        Draft(shall=said.shall, when=outer.when, negative=said.negative, step=context.step, passages=[source])
        for said in directives(sentence_case(context.title))
        if said.negative or is_command(context.title)
    ]


def _completed(drafts: list[Draft]) -> list[Draft]:
    """Spells out each "otherwise", and leaves out a bare verb such as "return:", which says nothing alone."""
    condition = ""
    for draft in drafts:
        if draft.when == OTHERWISE:
            draft.when = f"it is not the case that {condition}" if condition else "no earlier case applies"
        else:
            condition = draft.when if draft.stated and not draft.when.partition(" ")[0].endswith("ing") else ""
    return [draft for draft in drafts if " " in draft.shall or draft.stated or not draft.shall.isascii()]
