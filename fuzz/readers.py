"""Fuzz the trace readers: `pip install atheris && python fuzz/readers.py -len_control=0 -max_len=200 -timeout=10`.

An input picks a recording or a made-up run, and edits either its bytes or its JSON values. Keep each finding as a
test in tests/traces/.
"""

import contextlib
import json
import re
import sys
from pathlib import Path

import atheris

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS))

with atheris.instrument_imports(include=["skillcov"]):
    from traces.made_up_runs import RUNS

    from skillcov.loads import LoadFinder
    from skillcov.traces import ReadOptions, Source, formats, read
    from skillcov.traces.document import Document

    for known in formats.FORMATS:
        known.reader()

BINARY_FAULT = re.compile(r"\((?:BadZipFile|DatabaseError|OperationalError|NotImplementedError|error):")
VALUES = (None, 0, -1, 2**70, 1e308, True, "", "{", "[1]", "{'a': {1}}", "²", [], [[]], [None], {}, [{}], {"a": []})
RECORDINGS = sorted(path for path in (TESTS / "recordings").glob("*/*.*") if path.stem.startswith(("ref", "den")))
SEEDS = [path.read_bytes() for path in RECORDINGS if path.is_file()] + [
    json.dumps(run).encode() for run in RUNS.values()
]
RECORDS = [json.dumps([node.value for node in Document("", seed).nodes()]) for seed in SEEDS]


def edit(value: object, choices: atheris.FuzzedDataProvider) -> object:
    """`value` with one thing inside it changed, also within text that holds JSON."""
    if isinstance(value, str) and value.startswith(("{", "[")) and choices.ConsumeBool():
        with contextlib.suppress(ValueError):
            return json.dumps(edit(json.loads(value), choices))
    action = choices.ConsumeIntInRange(0, 15)
    if not (value and isinstance(value, dict | list)) or action == 15:
        if choices.ConsumeBool():
            return choices.ConsumeUnicodeNoSurrogates(24)
        return json.loads(json.dumps(choices.PickValueInList(list(VALUES))))
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))
    key = choices.PickValueInList(keys)
    if action == 14:
        del value[key]
    elif action == 13:
        value[key] = json.loads(json.dumps(value[choices.PickValueInList(keys)]))
    else:
        value[key] = edit(value[key], choices)
    return value


def try_input(raw: bytes) -> None:
    choices = atheris.FuzzedDataProvider(raw)
    seed = choices.ConsumeIntInRange(0, len(SEEDS) - 1)
    in_bytes = choices.ConsumeIntInRange(0, 3) == 3 or b"\0" in SEEDS[seed]
    data, records = SEEDS[seed], json.loads(RECORDS[seed])
    for _ in range(choices.ConsumeIntInRange(1, 6)):
        if in_bytes:
            start = choices.ConsumeIntInRange(0, len(data))
            data = data[:start] + choices.ConsumeBytes(4) + data[start + choices.ConsumeIntInRange(0, 8) :]
        else:
            records = edited if isinstance(edited := edit(records, choices), list) else records
    data = data if in_bytes else "".join(json.dumps(record) + "\n" for record in records).encode()
    reading = read(Source(path="fuzz", named=True, data=data), ReadOptions(loads_only=choices.ConsumeBool()))
    assert reading.traces or reading.problems
    for problem in reading.problems:  # `read` catches everything, but only a binary format's refusal is expected
        assert "does not follow its format" not in problem.message or BINARY_FAULT.search(problem.message), problem
    for trace in reading.traces:
        LoadFinder([]).find(trace)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
