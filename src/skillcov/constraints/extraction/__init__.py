"""Constraints from a skill's Markdown, by its structure and grammar. No model is asked."""

from skillcov import late
from skillcov.constraints.extraction.advice import without_advice
from skillcov.constraints.extraction.drafts import as_constraint
from skillcov.constraints.extraction.merging import without_repeats
from skillcov.constraints.extraction.outline import visible
from skillcov.constraints.extraction.sections import drafts_in
from skillcov.constraints.ids import with_ids
from skillcov.constraints.quotes import SourceText
from skillcov.model.skill import Constraint, Document, Skill, Span
from skillcov.skills.frontmatter import split_frontmatter

__all__ = ["extract_constraints", "instruction_documents", "unused_lines"]

# What a template says is meant for the reader of the finished file, not for the agent.
_MATERIAL = late.pattern(r"(?i)(?:^|[/_.-])(?:assets?|templates?|examples?|samples?|fixtures?|evals?)(?:[/_.-])")
_NO_CONTENT = late.pattern(r"[\s|:>*_=-]*|\s*(?:#{1,6}\s.*|(?:```|~~~)\S*\s*)")


def instruction_documents(skill: Skill) -> list[Document]:
    """SKILL.md, under the empty name, and the referenced files that instruct the agent."""
    return [Document("", skill.text), *(file for file in skill.references if not _MATERIAL.search(file.file))]


def extract_constraints(skill: Skill, *, with_advice: bool = False) -> tuple[Constraint, ...]:
    """`with_advice` keeps what does not bind or cannot be seen, for `lint` to point at."""
    constraints = []
    for document in instruction_documents(skill):
        source = SourceText(document.text)
        drafts = drafts_in(source.lines, split_frontmatter(document.text)[1], background=bool(document.file))
        drafts = drafts if with_advice else without_advice(drafts)
        constraints += [as_constraint(draft, document.file) for draft in without_repeats(drafts)]
    return with_ids([constraint for constraint in constraints if constraint.spans])


def unused_lines(document: Document, spans: list[Span]) -> list[int]:
    """The numbers of the lines with content that lie in none of `spans`."""
    used = {line for first, last in spans for line in range(first, last + 1)}
    lines = visible(document.text.split("\n"), split_frontmatter(document.text)[1])
    return [number for number, line in enumerate(lines, 1) if number not in used and not _NO_CONTENT.fullmatch(line)]
