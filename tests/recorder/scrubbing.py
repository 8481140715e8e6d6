"""Makes a record fit to publish: neutral paths, and none of the vendors' prompts or tool descriptions.

Records keep their shape. Catalog entries and markers stay, and "[cut]" stands where prose was.
"""

import itertools
import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from recorder.isolation import TESTS
from recorder.producers.base import agents_folder
from recorder.scenarios import BROKEN_SKILL, INSTRUCTIONS, SCENARIOS, SKILL

CUT = "[cut]"
_LONGEST_LABEL = 30

# Everything under one of these keys, or in a record of one of these types, is a vendor's.
_VENDOR_KEY = re.compile(
    r"(description|system_instructions?|tool\.definitions|json_schema|^(base_instructions|systemPrompt|cliPrefix|shape|tools))$"
)
_VENDOR_TYPES = (
    "agent_listing_delta",
    "api-request-blob",
    "model",
    "remote_session_change",
    "session_context",
    "silent_turn_reminder",
    "skill_listing",
)
_VENDOR_TEXT = re.compile(
    r"<(skills_instructions|permissions instructions|tools|system-reminder|session_context)>|^## Skills"
    # Inspect logs the shell programs with which it prepares a sandbox.
    r"|inspect_image_path|/proc/self/status|echo missing",
    re.MULTILINE,
)
_MARKER = re.compile(r"\s*(</?[\w -]+>|#+ .*[Ss]kill.*|\*\*Available Skills:\*\*|- `r\d+` = .*)")
_CATALOG_ENTRY = re.compile(r"(- [a-z][\w:-]*:) (.*?)(\(file: .*\))?")
_INLINE_CATALOG = re.compile(r"\(Available: [^)]*\)")
_OURS = (
    SKILL,
    BROKEN_SKILL,
    INSTRUCTIONS,
    "Use when asked for a release note",
    *(scenario.prompt for scenario in SCENARIOS.values()),
)


class Scrubber:
    def __init__(self, home: Path):
        self._paths = {
            str(home): "/home/dev",
            str(home).lstrip("/"): "home/dev",
            re.sub(r"[^A-Za-z0-9]", "-", str(home)): "-home-dev",
            str(home.parent): "/home/dev/scratch",
            str(agents_folder()): "/home/dev/agents",
            str(TESTS): "/home/dev/tests",
        }

    def copy(self, source: Path, target: Path) -> None:
        if source.is_dir():
            target.mkdir()
            for child in source.iterdir():
                self.copy(child, target / child.name)
        elif source.suffix == ".db":
            self._copy_database(source, target)
        elif source.suffix in (".json", ".jsonl"):
            target.write_text(self._documents(source.read_text()))
        elif source.suffix == ".txt":
            target.write_text(self._text(source.read_text(), vendor=False))
        else:
            shutil.copy(source, target)

    def value(self, node, vendor: bool = False):
        if isinstance(node, str):
            return self._text(node, vendor)
        if isinstance(node, list):
            return [self.value(child, vendor) for child in node]
        if not isinstance(node, dict):
            return node
        if vendor and "properties" in node:
            return {"type": node.get("type", "object")}
        vendor = vendor or node.get("type") in _VENDOR_TYPES or node.get("role") == "developer"
        # An OTLP attribute holds its name under "key".
        vendor = vendor or bool(_VENDOR_KEY.search(str(node.get("key"))))
        return {
            self._neutral(key): self.value(child, vendor or bool(_VENDOR_KEY.search(key)))
            for key, child in node.items()
        }

    def _text(self, text: str, vendor: bool) -> str:
        if text.startswith(("{", "[")):
            try:
                nested = json.loads(text)
            except ValueError:
                pass
            else:
                scrubbed = self.value(nested, vendor)
                return text if scrubbed == nested else _dump_like(text, scrubbed)
        if (vendor and " " in text and len(text) > _LONGEST_LABEL) or _VENDOR_TEXT.search(text):
            lines = (_cut_line(line) for line in text.splitlines() if line.strip())
            text = "\n".join(line for line, _ in itertools.groupby(lines))
        return self._neutral(text)

    def _neutral(self, text: str) -> str:
        for real, neutral in self._paths.items():
            text = text.replace(real, neutral)
        return text

    def _documents(self, text: str) -> str:
        return "".join(_dump_like(source, self.value(document)) + "\n" for source, document in _split_documents(text))

    def _copy_database(self, source: Path, target: Path) -> None:
        with closing(sqlite3.connect(source, isolation_level=None)) as database:
            database.create_function("scrub", 1, self.value)
            columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
            for table, column in database.execute(columns).fetchall():
                database.execute(f'UPDATE "{table}" SET "{column}" = scrub("{column}")')
            # Small pages keep the empty tables small, and the copy holds no stale text.
            database.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512;")
            database.execute("VACUUM INTO ?", (str(target),))


def _cut_line(line: str) -> str:
    if catalog := _INLINE_CATALOG.search(line):
        return f"{CUT} {catalog[0]}. {CUT}"
    if _MARKER.fullmatch(line) or any(phrase in line for phrase in _OURS):
        return line
    if entry := _CATALOG_ENTRY.fullmatch(line):
        return " ".join(filter(None, [entry[1], entry[2] and CUT, entry[3]]))
    return CUT


def _split_documents(text: str) -> Iterator[tuple[str, object]]:
    while text := text.lstrip():
        document, end = json.JSONDecoder().raw_decode(text)
        yield text[:end], document
        text = text[end:]


def _dump_like(source: str, document: object) -> str:
    """Write JSON with the spacing that its producer used."""
    if indent := re.match(r".\n( +)", source):
        return json.dumps(document, ensure_ascii=False, indent=len(indent[1]))
    spaced = re.match(r'[^:]*": ', source)
    return json.dumps(document, ensure_ascii=False, separators=None if spaced else (",", ":"))
