"""References to bundled files that are not there."""

import os
import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from skillcov.constraints.extraction import instruction_documents
from skillcov.constraints.extraction.outline import Block, outline
from skillcov.constraints.extraction.sentences import CODE
from skillcov.constraints.lint.findings import Finding
from skillcov.model.skill import Skill
from skillcov.skills.frontmatter import split_frontmatter

_LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^()\s]{1,300}))(?: \"[^\"\n]{0,200}\")?\)|^\[[^\]^]{1,80}\]: +(\S+)$")
_OWN_FOLDER = r"(\$\{?\w*SKILL_\w+\}?/|\{base_?dir\}/|<[\w -]{0,20}skill[\w -]{0,20}>/)"
_MENTION = re.compile(
    rf"(?i)(?<![\w/.$}}>~-])(?:{_OWN_FOLDER}|(?:\./)?(?=(?:scripts|references|assets|templates)/))"
    r"([\w./-]{1,200}\.[a-z][a-z0-9]{0,4})(?![\w/*<{$-])"
)
# A file that the agent is told to make is not expected to be there.
_MADE = re.compile(
    r"(?i)(?:\b(?:(?:save|write|copy|move)\b[^.\n]{0,40} (?:to|as)|create|generate|write)| >|--output) `?([\w./-]+\w)"
)
_NO_FILE = re.compile(r"(?i)^(?:[a-z][\w+.-]*:|[/#~]|www\.)|[<>{}$*]|\.\.\.|^[^./]*$")


def dead_references(skill: Skill) -> Iterator[Finding]:
    folder = Path(skill.path).parent
    # Compared with the listing, so that a wrong letter case shows on every file system.
    present = {".", Path(skill.path).name, *skill.bundled}
    present |= {parent.as_posix() for file in skill.bundled for parent in Path(file).parents}
    present |= set(_MADE.findall(skill.text))
    for document in instruction_documents(skill):
        file = folder / document.file if document.file else Path(skill.path)
        for line, path, certain in _references(document.text):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(document.file), path))
            if beside in present or posixpath.normpath(path) in present:
                continue
            if beside.startswith("..") and os.path.exists(folder / beside):  # noqa: PTH110 (Path's raises on odd names)
                message = (
                    f"`{path}` is outside the skill's folder, so it is missing where the skill is installed alone."
                )
                yield Finding.of("doubtful-reference", file, line, message)
            elif certain or not _in_project(folder, path):
                close = get_close_matches(path, skill.bundled[:1000], n=1, cutoff=0.8)
                remedy = f"Did you mean `{close[0]}`?" if close else "Add the file, or correct the path."
                # A path such as scripts/build.sh may mean the user's project, unless the skill has that folder.
                own = certain or path.startswith("references/") or path.partition("/")[0] in present
                code = "dead-reference" if own else "doubtful-reference"
                yield Finding.of(code, file, line, f"`{path}` is not in the skill's folder. {remedy}")


def _references(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line and path, and whether the path can only mean a bundled file."""
    lines = text.split("\n")
    for block in _leaves(outline(lines, split_frontmatter(text)[1])):
        is_code = block.kind == "code"
        for number, line in enumerate(block.text.split("\n"), block.first + is_code):
            links = [] if is_code else [link[link.lastindex or 0] for link in _LINK.finditer(CODE.sub("``", line))]
            paths = [unquote(re.split("[#?]", link)[0]) for link in links if not _NO_FILE.search(link)]
            yield from ((number, path, True) for path in paths)
            for mention in _MENTION.finditer(line):
                if not any(path.endswith(mention[2]) for path in paths) and "..." not in mention[2]:
                    yield number, mention[2], bool(mention[1])


def _leaves(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _leaves(block.children) if block.children else [block]


def _in_project(folder: Path, path: str) -> bool:
    """Whether the repository that holds the skill has the file."""
    root = next((parent for parent in folder.resolve().parents if (parent / ".git").exists()), None)
    return root is not None and os.path.exists(root / path)  # noqa: PTH110
