"""The rules of the Agent Skills specification (agentskills.io)."""

import codecs
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from skillcov.constraints.lint.findings import Finding
from skillcov.model.skill import Skill
from skillcov.skills.frontmatter import split_frontmatter
from skillcov.skills.yaml_data import InvalidYaml, YamlData, parse_yaml

_FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_CLAUDE_CODE_FIELDS = (
    *("when_to_use", "argument-hint", "disable-model-invocation", "user-invocable"),
    *("model", "context", "agent", "hooks"),
)
_MAX_NAME, _MAX_DESCRIPTION, _MAX_COMPATIBILITY = 64, 1024, 500
_ADVISED_LINES, _ADVISED_TOKENS = 500, 5000

_Fault = tuple[str, int, str]


def specification_findings(skill: Skill) -> list[Finding]:
    return [
        Finding.of(code, skill.path, line, message) for code, line, message in (*_file(skill), *_frontmatter(skill))
    ]


def _file(skill: Skill) -> Iterator[_Fault]:
    if (name := Path(skill.path).name) != "SKILL.md":
        yield "file-name", 1, f"some agents do not find `{name}`. Name the file SKILL.md, in a folder of its own."
    body = skill.text.removesuffix("\n").split("\n")[skill.body_line - 1 :]
    tokens = sum(len(line.encode(errors="replace")) + 1 for line in body) // 4
    if not any(map(str.strip, body)):
        yield (
            "empty-body",
            max(skill.body_line - 1, 1),
            "the skill has no instructions. Write them below the frontmatter.",
        )
    elif len(body) > _ADVISED_LINES or tokens > _ADVISED_TOKENS:
        size = f"{len(body):,} lines and about {tokens:,} tokens; {_ADVISED_LINES} and {_ADVISED_TOKENS:,} are advised"
        yield "long-skill", skill.body_line, f"the body has {size}. Move detail into references/."


def _frontmatter(skill: Skill) -> Iterator[_Fault]:
    block, body_line = split_frontmatter(skill.text)
    if body_line == 1 and skill.text.lstrip().startswith("---"):
        yield "invalid-frontmatter", 1, "the frontmatter has no fields, or no end. Close it with a line `---`."
        return
    if body_line == 1:
        yield "no-frontmatter", 1, "there is no frontmatter. Start with `name` and `description` between `---` lines."
        return
    with Path(skill.path).open("rb") as file:
        start = file.read(3)
    if start != b"---":
        marked = start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        remedy = "Save it as UTF-8 without a byte order mark." if marked else "Remove what comes before."
        yield "invalid-frontmatter", 1, f"the file must begin with `---`. {remedy}"
    above = body_line - block.count("\n") - 2
    try:
        data = parse_yaml("\n" * above + block)
    except InvalidYaml as error:
        yield (
            "invalid-frontmatter",
            error.line,
            f"{error}. Put a value in quotes if it holds `: ` or starts with a mark.",
        )
        data = YamlData(skill.frontmatter)
    if not isinstance(data.value, dict):
        data = YamlData(skill.frontmatter)
    yield from _name(_text(data, "name"), skill.name, data.line_of(("name",)))
    yield from _fields(data)


def _text(data: YamlData, key: str) -> str:
    value = data.value.get(key)
    return value if isinstance(value, str) else data.spellings.get((key,), "")


def _name(written: str, folder: str, line: int) -> Iterator[_Fault]:
    name = unicodedata.normalize("NFKC", written.strip())
    if not name:
        yield "missing-name", line, f"`name` is missing or is not text. Write `name: {folder}`."
        return
    if len(name) > _MAX_NAME:
        yield "invalid-name", line, f"the name has {len(name)} characters. Shorten it to {_MAX_NAME}."
    if name != name.lower() or not all(part.isalnum() for part in name.split("-")):
        yield (
            "invalid-name",
            line,
            f"`{name}` is no valid name. Use lowercase letters and digits, joined by single hyphens.",
        )
    if name != unicodedata.normalize("NFKC", folder):
        yield "name-mismatch", line, f"the name is `{name}` but the folder is `{folder}`. Make them the same."


def _fields(data: YamlData) -> Iterator[_Fault]:
    fields, description = data.value, _text(data, "description")
    line = data.line_of(("description",))
    if not description.strip():
        yield "missing-description", line, "`description` is missing or is not text. Say what the skill does, and when."
    elif len(description) > _MAX_DESCRIPTION:
        yield "long-description", line, f"it has {len(description):,} characters. Shorten it to {_MAX_DESCRIPTION:,}."
    for key, value in fields.items():
        line = data.line_of((key,))
        if key in _CLAUDE_CODE_FIELDS:
            yield "client-field", line, f"`{key}` is Claude Code's own. Strict validators reject it; others ignore it."
        elif key not in _FIELDS:
            close = get_close_matches(key.lower(), _FIELDS, n=1, cutoff=0.75)
            remedy = f"Did you mean `{close[0]}`?" if close else "Move it under `metadata`."
            yield "unknown-field", line, f"`{key}` is no field of the specification. {remedy}"
        elif key == "compatibility" and not 0 < len(_text(data, key)) <= _MAX_COMPATIBILITY:
            yield (
                "invalid-compatibility",
                line,
                f"`compatibility` must be text of 1 to {_MAX_COMPATIBILITY} characters.",
            )
        elif key == "metadata" and not (
            isinstance(value, dict) and all(isinstance(part, str) for part in value.values())
        ):
            yield "field-type", line, "`metadata` should map text to text. Quote numbers, and flatten lists and maps."
        elif key in ("license", "allowed-tools") and isinstance(value, list | dict):
            yield "field-type", line, f"`{key}` should be one line of text. Separate its parts with spaces."
