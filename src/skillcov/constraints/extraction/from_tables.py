"""Constraints from tables: a row that says what to do, or a table of values to keep to."""

import re

from skillcov import late
from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import Context
from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.examples import mark_of
from skillcov.constraints.extraction.grammar import as_activity, as_condition, as_rule, directives
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.outline import Block, passage
from skillcov.constraints.extraction.sentences import lowered, plain, sentence_case

_ACTION = late.pattern(
    r"(?i)\b(?:solution|fix|action|remedy|resolution|instead|do|correct|good|rule|response|handling|approach)\b"
)
_CHOICE = late.pattern(r"(?i)\b(?:recommend\w*|preferred|command|tool|method|formula|convention)s?\b|^use$")
_SITUATION = late.pattern(
    r"(?i)\b(?:when|use (?:case|for|if)|best for|situation|scenario|condition|task|goal|if|need)\b"
)
_VALUES = late.pattern(
    r"(?i)\b(?:range|values?|limit|threshold|required|format|allowed|index|units?|min|max|pattern)\b"
)
_WHEN_TO = late.pattern(r"(?i)^when to (?!use)\w+$")
_MAX_ROWS = 12
"""A longer table of choices is a catalogue, and gives one constraint."""


def table_drafts(
    table: Block, lines: list[str], context: Context, owner: Draft | None, *, background: bool
) -> list[Draft]:
    heads, *rows = ([cell.text for cell in row.children] for row in table.children)
    header = [plain(cell) for cell in heads]
    cells = [[plain(cell) for cell in row] for row in rows]
    if not cells or len(header) < 2:
        return []
    bad = next((n for n, head in enumerate(heads) if mark_of(head) == "bad"), None)
    action = _column(_ACTION, header, bad)
    if action is None and not background and len(cells) <= _MAX_ROWS:
        action = _column(_CHOICE, header, bad)
        if action == 0 and _column(_SITUATION, header, 0) is None and header[0].lower() != "command":
            action = None
    # Headers in another language say nothing to us, but a last column of commands or orders does.
    acting = sum("`" in row[-1] or languages.binds(row[-1]) for row in cells)
    if action is None and languages.is_foreign_sentence(header[-1], False) and acting * 2 > len(cells):
        action = len(header) - 1
    if action is not None:
        situation = _column(_SITUATION, header, action) or int(action == 0)
        found = []
        for row, block in zip(cells, table.children[1:], strict=True):
            when = context.when if situation == bad else _situation(header[situation], row[situation])
            if draft := _row(row[action], "" if bad is None else row[bad], header[action]):
                draft.when, draft.stated = draft.when or when, situation != bad
                draft.recap = context.recap
                draft.passages.append(passage(lines, block.first, block.first))
                found.append(draft)
        return found
    if not background and (timed := _timed(header, cells, table, lines)):
        return timed
    whole = passage(lines, table.first, table.last)
    if owner:
        owner.passages.append(whole)
        return []
    if background or context.role in ("background", "example"):
        return []
    names = ", ".join(row[0] for row in cells[:_MAX_ROWS]) + (", ..." if len(cells) > _MAX_ROWS else "")
    if _column(_SITUATION, header, 0) is not None:
        shall = f"choose the {sentence_case(header[0])} that the table gives for the case, from {names}"
    elif (values := _column(_VALUES, header, 0)) is not None and len(cells) > 2:
        pairs = "; ".join(f"{row[0]}: {row[values]}" for row in cells[:_MAX_ROWS])
        shall = f"keep to the {lowered(header[values])} that the table gives for each {lowered(header[0])} ({pairs})"
    elif sum("`" in "".join(row[:2]) for row in cells) * 3 >= len(cells) * 2:
        shall = f"use each {sentence_case(header[0])} as the table describes: {names}"
    else:
        return []
    return [Draft(shall=shall, when=context.when, passages=[whole])]


def _timed(header: list[str], cells: list[list[str]], table: Block, lines: list[str]) -> list[Draft]:
    """A column such as "When to update" says what to do with each row's subject, and when."""
    column = _column(_WHEN_TO, header, 0)
    if column is None or len(cells) > _MAX_ROWS:
        return []
    verb = header[column].lower().removeprefix("when to ")
    return [
        Draft(shall=f"{verb} {row[0]} {lowered(row[column])}", passages=[passage(lines, block.first, block.first)])
        for row, block in zip(cells, table.children[1:], strict=True)
        if re.match(r"(?i)(?:after|before|when|if|on|at|during|throughout|once|every) ", row[column])
    ]


def _column(pattern: re.Pattern[str], header: list[str], besides: int | None) -> int | None:
    return next((n for n in reversed(range(len(header))) if n != besides and pattern.search(header[n])), None)


def _situation(head: str, cell: str) -> str:
    if when := as_condition(cell)[0]:
        return when
    if is_imperative(cell) and not re.search(r"(?i)issue|problem|error|symptom", head):
        return as_activity(cell)
    return f'the {"case" if _SITUATION.search(head) or not head else sentence_case(head)} is "{cell}"'


def _row(action: str, wrong: str, head: str) -> Draft | None:
    if not re.search(r"\w", action):
        return None
    if languages.is_foreign_sentence(head, False):
        draft = Draft(shall=as_rule(action), negative=languages.forbids(action), passages=[])
    elif said := directives(action):
        draft = Draft(
            shall="; ".join(part.shall for part in said), when=said[0].when, negative=said[0].negative, passages=[]
        )
    else:
        draft = Draft(shall=f"{'run' if 'command' in head.lower() else 'use'} {lowered(action)}", passages=[])
        if head.lower().startswith(("recommended ", "preferred ")):
            draft.shall += f" for {head.partition(' ')[2]}"
    if wrong:
        draft.shall += f", instead of {as_activity(wrong)}" if is_imperative(wrong, likely=True) else f", not {wrong}"
    return draft
