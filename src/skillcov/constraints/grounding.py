"""Tying the entries of a constraints file to the skill as it is now."""

from pathlib import Path

from msgspec.structs import replace

from skillcov.constraints.entries import Entry
from skillcov.constraints.quotes import SourceText, passages
from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.skill import Constraint, ConstraintSet, Skill, Span


class Grounding:
    def __init__(self, skill: Skill, path: Path) -> None:
        self._skill = skill
        self._path = path
        self._sources = {document.file: SourceText(document.text) for document in skill.references}
        self._sources[""] = SourceText(skill.text)

    def constraint_set(self, entries: list[Entry]) -> ConstraintSet:
        """A stale constraint stays in the denominator, but loses its spans, which would point at other text."""
        located = [(entry.constraint, self.spans(entry)) for entry in entries if not entry.dropped]
        return ConstraintSet(
            constraints=tuple(replace(constraint, spans=spans or ()) for constraint, spans in located),
            path=str(self._path),
            stale=tuple(constraint.id for constraint, spans in located if spans is None),
        )

    def spans(self, entry: Entry) -> tuple[Span, ...] | None:
        """The entry's lines today. None when its quote is gone."""
        constraint = entry.constraint
        source = self.source(constraint.file)
        quoted = bool(passages(constraint.quote))
        if source and quoted:
            found = source.locate(constraint.quote, constraint.spans, whole=bool(entry.extracted))
            return found and _keeping_extent(constraint, found, len(source.lines))
        if not self._skill.path:  # a body from a trace lacks the bundled files, and often the frontmatter
            return tuple(span for span in constraint.spans if not source or span[1] <= len(source.lines))
        if quoted or entry.dropped:
            return constraint.spans if source and not quoted else None
        if not source:
            remedy = "Give its path from the skill's folder."
            raise UsageError(
                f"the skill has no file `{constraint.file}`", file=self._path, line=entry.line, remedy=remedy
            )
        for first, last in constraint.spans:
            if last > len(source.lines):
                name = constraint.file or "SKILL.md"
                raise UsageError(
                    f"lines {first} to {last} are outside {name}, which has {len(source.lines)}",
                    file=self._path,
                    line=entry.spans_line,
                    remedy="Correct the span; with a `quote` it follows the text by itself.",
                )
        return constraint.spans

    def source(self, file: str) -> SourceText | None:
        if file not in self._sources and file in self._skill.bundled:
            folder = Path(self._skill.path).parent
            if (folder / file).is_file() and (folder / file).resolve().is_relative_to(folder.resolve()):
                self._sources[file] = SourceText(read_text(folder / file))
        return self._sources.get(file)


def _keeping_extent(constraint: Constraint, found: tuple[Span, ...], lines: int) -> tuple[Span, ...]:
    """People quote a few words of a longer span. While the words are inside it, the span stands."""
    old = constraint.spans
    inside = all(any(first <= start and end <= last for first, last in old) for start, end in found)
    return old if inside and all(last <= lines for _, last in old) else found
