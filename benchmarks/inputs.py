"""The inputs, made by copying logs with new ids."""

import json
import re
import shutil
import zlib
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path

_COMMENT = "\n#copy 00000000"
_VARYING = re.compile(
    rb"([0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})"
    rb"|(?:(?<=\btoolu_)|(?<=\bmsg_)|(?<=#copy ))\w{8})"
)
_CODE_FIELDS = ("command", "content", "new_string")


def claude_logs(reference: Path) -> list[Path]:
    traces = reference / "corpus" / "traces"
    return sorted([*traces.glob("benchmark/*.jsonl"), *traces.glob("claude-code/*.jsonl")])


def with_new_ids(log: bytes, number: int) -> bytes:
    return _filled(_VARYING.split(log), number)


def _filled(parts: list[bytes], number: int) -> bytes:
    """Every other part is the start of an id, or a comment's number. Equal ones stay equal."""
    new = {old: b"%08x" % zlib.crc32(number.to_bytes(4), zlib.crc32(old)) for old in set(parts[1::2])}
    copy = parts.copy()
    copy[1::2] = map(new.__getitem__, parts[1::2])
    return b"".join(copy)


def made_distinct(log: bytes) -> bytes:
    """With a numbered comment in each request, command and piece of code, so that no memo of a parse can help."""
    lines = []
    for line in log.splitlines():
        record = json.loads(line)
        message = record.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        if isinstance(content, str) and not content.startswith("<") and not record.get("isMeta"):
            message["content"] += _COMMENT
        for block in content if isinstance(content, list) else ():
            for field in _CODE_FIELDS:
                if block.get("type") == "tool_use" and isinstance(block["input"].get(field), str):
                    block["input"][field] += f"{_COMMENT}\n"
        lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))
    return b"\n".join(lines) + b"\n"


def copies(logs: Sequence[Path], count: int, folder: Path, *, distinct: bool = False) -> Path:
    """`count` runs, a thousand to a folder."""
    templates = [made_distinct(log.read_bytes()) if distinct else log.read_bytes() for log in logs]
    for number, parts in zip(range(count), cycle([_VARYING.split(template) for template in templates])):
        _save(folder / f"{number // 1000:03}" / f"{number:06}.jsonl", _filled(parts, number))
    return folder


def lengthened(logs: Iterable[Path], times: int, folder: Path) -> Path:
    """Each log as one session that does its work `times` over."""
    for log in logs:
        first, *later = (with_new_ids(made_distinct(log.read_bytes()), number) for number in range(times))
        rounds = b"".join([first, *(part.replace(b'"parentUuid":null', b'"parentUuid":"0"') for part in later)])
        _save(folder / log.name, re.sub(rb'("session(?:Id|_id)":")[0-9a-f]{8}', rb"\g<1>00000000", rounds))
    return folder


def more_skills(skills: Path, times: int, folder: Path) -> Path:
    """The skills, and copies of them under other names, each line of prose made distinct."""
    for number in range(times):
        for file in skills.rglob("SKILL.md"):
            name = f"{file.parent.name}-{number}" if number else file.parent.name
            shutil.copytree(file.parent, folder / name, dirs_exist_ok=True)
            if number:
                text = re.sub(r"(?m)^name:.*", f"name: {name}", file.read_text(encoding="utf-8"), count=1)
                _save(folder / name / file.name, re.sub(r"(?m)(?<=[a-z])(?=\.?$)", f" {number}", text).encode())
    return folder


def repeated(recordings: Sequence[Path], count: int, folder: Path) -> Path:
    """Plain copies of files or folders in any format. All are read and judged, though equal runs count once."""
    for number, recording in zip(range(count), cycle(recordings)):
        target = folder / f"{number:04}" / recording.name
        if recording.is_dir():
            shutil.copytree(recording, target)
        else:
            _save(target, recording.read_bytes())
    return folder


def labels(results: Path, file: Path) -> None:
    """The first verdicts, as labels that agree with them."""
    verdicts = (one for one in json.loads(results.read_bytes())["verdicts"] if one["verdict"] != "unjudged")
    fields = ("trace", "skill", "constraint", "verdict")
    file.write_text("".join(f"{json.dumps({name: one[name] for name in fields})}\n" for one in islice(verdicts, 1000)))


def _save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
