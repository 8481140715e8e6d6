"""The frontmatter of a Markdown file, read as leniently as agents read it."""

import re
from typing import Any

from skillcov.skills.yaml_data import InvalidYaml, parse_yaml

_BLOCK = re.compile(r"\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^[\"']?(\w[\w.-]*)[\"']?[ \t]*:(?!//)", re.MULTILINE)
_PLAIN_TEXT = re.compile(r"(?!(?i:true|false|null)$)[^\W\d][^\n#]*")


def split_frontmatter(text: str) -> tuple[str, int]:
    """The frontmatter without its dashes, and the number of the first line after it."""
    block = _BLOCK.match(text)
    # Two rules with prose between them are no frontmatter.
    if not block or (block[1].strip() and not _KEY.search(block[1])):
        return "", 1
    return block[1], text.count("\n", 0, block.end() - 1) + 2


def frontmatter_fields(block: str) -> dict[str, Any]:
    """Each field is read by itself, so that one which is not valid YAML costs no other, and is kept as text."""
    fields = {}
    keys = list(_KEY.finditer(block))
    for key, end in zip(keys, [*(key.start() for key in keys[1:]), len(block)], strict=False):
        fields[key[1]] = _field_value(block[key.end() : end].rstrip())
    return fields


def _field_value(written: str) -> Any:
    # Most fields are one line of text, which is not worth the time to import a YAML library.
    if _PLAIN_TEXT.fullmatch(line := written.lstrip(" \t")):
        return line
    try:
        return parse_yaml(f"value: {written}").value["value"]
    except InvalidYaml:
        text = " ".join(written.split())
        return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
