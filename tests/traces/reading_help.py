import json

from skillcov.loads import LoadFinder
from skillcov.traces import Reading, ReadOptions, Source, find, read

FULL = ReadOptions()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def reading_of(data, options=FULL):
    data = data if isinstance(data, str | bytes) else json.dumps(data)
    return read(Source(path="run.jsonl", named=True, data=data.encode() if isinstance(data, str) else data), options)


def one(data, options=FULL):
    reading = reading_of(data, options)
    assert len(reading.traces) == 1, reading.problems
    return reading.traces[0]


def read_all(*paths, options=FULL):
    found = find([str(path) for path in paths])
    readings = [read(source, options) for source in found.sources]
    return Reading(
        tuple(trace for reading in readings for trace in reading.traces),
        found.problems + tuple(problem for reading in readings for problem in reading.problems),
        found.passed_over + sum(reading.passed_over for reading in readings),
    )


def loads(trace):
    return [(delivery.name, delivery.status, delivery.route) for delivery in trace.deliveries]


def chat(tool, arguments, output, *after):
    """An OpenAI chat with one call."""
    call = {"id": "c", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": output},
        *({"role": "user", "content": text} for text in after),
        {"role": "assistant", "content": "Done."},
    ]


def found_loads(trace):
    """Reads of a skill's file too, which no harness marks."""
    return [(load.skill, load.status, load.route) for load in LoadFinder([]).find(trace)]


def calls(trace):
    return [(event.tool, event.status) for event in trace.events if event.kind == "call"]


def said(trace, kind):
    return [event.text for event in trace.events if event.kind == kind]


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return folder
