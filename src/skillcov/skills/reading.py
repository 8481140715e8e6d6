"""From the text of SKILL.md to a Skill."""

import os
from pathlib import Path

from msgspec.structs import replace

from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.skill import Skill
from skillcov.skills.bundle import MAX_MARKDOWN_BYTES, bundled_files, referenced_documents
from skillcov.skills.frontmatter import frontmatter_fields, split_frontmatter


def skill_from_body(name: str, body: str) -> Skill:
    """A skill known only by its text, which may have frontmatter."""
    text = body.removeprefix("\ufeff").replace("\r\n", "\n")
    block, body_line = split_frontmatter(text)
    fields = frontmatter_fields(block)
    lowered = {key.lower(): value for key, value in fields.items()}
    declared, description = lowered.get("name"), lowered.get("description")
    alias = str(declared).strip() if isinstance(declared, str | int) else ""
    if isinstance(description, list):  # text in square brackets
        description = ", ".join(map(str, description))
    return Skill(
        name=name,
        text=text,
        body_line=body_line,
        description=description.strip() if isinstance(description, str) else "",
        aliases=(alias,) if alias and alias != name else (),
        frontmatter=fields,
    )


def read_skill(file: Path) -> Skill:
    """The skill in a SKILL.md. Any other Markdown file is a skill of that file's name, with nothing bundled."""
    text = read_text(file, MAX_MARKDOWN_BYTES)
    if "\0" in text:
        raise UsageError("this is not a text file", file=file, remedy="Save the skill as UTF-8 Markdown.")
    if file.name.lower() != "skill.md":
        return replace(skill_from_body(file.stem, text), path=str(file))
    # Not resolved: an agent knows a linked folder by the name of the link.
    name = Path(os.path.normpath(file.absolute())).parent.name
    bundled = bundled_files(file)
    references = referenced_documents(file, text, bundled)
    return replace(skill_from_body(name, text), path=str(file), bundled=bundled, references=references)
