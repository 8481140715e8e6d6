"""The labels file: one JSON object a line, so that files can be joined and compared."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from skillcov.errors import UsageError
from skillcov.files import read_text, write_atomically
from skillcov.judging.labels.label import Label, field_name, label_from
from skillcov.judging.labels.sheet import sheet_labels
from skillcov.masking import mask

FORMAT = 1


def read_labels(path: Path) -> list[Label]:
    """From JSON lines or CSV."""
    text = read_text(path)
    if not text.strip():
        return []
    is_json = text.lstrip().startswith("{") or path.suffix.lower() in (".jsonl", ".json", ".ndjson")
    return list((_json_labels if is_json else sheet_labels)(text, str(path)))


def save_label(path: Path, label: Label, note: str = "") -> None:
    """Adds a label, in the place of any earlier one for its pair. All other lines stay as they are."""
    text = read_text(path) if path.exists() else ""
    pair = (label.trace, label.skill, label.constraint)
    replaced = {old.line for old in _json_labels(text, str(path)) if (old.trace, old.skill, old.constraint) == pair}
    kept = [line for number, line in enumerate(text.split("\n"), 1) if number not in replaced and line.strip()]
    record = {"format": FORMAT, "trace": label.trace, "skill": label.skill, "constraint": label.constraint}
    record |= {"verdict": label.verdict, "wording": label.wording, **({"note": mask(note)} if note else {})}
    write_atomically(path, "\n".join([*kept, msgspec.json.encode(record).decode(), ""]))


def _json_labels(text: str, file: str) -> Iterator[Label]:
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.removeprefix("\ufeff").strip()):  # joined files keep their marks
            continue
        try:
            record = msgspec.json.decode(line, type=dict[str, object])
        except (msgspec.MsgspecError, RecursionError) as error:
            remedy = "Write one JSON object on each line."
            raise UsageError(f"this is no label ({error})", file=file, line=number, remedy=remedy) from None
        fields = {field_name(key): "" if value is None else str(value).strip() for key, value in record.items()}
        if fields.get("format", "") not in ("", str(FORMAT), f"{FORMAT}.0"):
            message = f"the label is of format {fields['format'][:20]}, and this skillcov reads format {FORMAT}"
            raise UsageError(message, file=file, line=number, remedy="Upgrade skillcov.")
        yield label_from(fields, file, number)
