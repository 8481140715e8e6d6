"""The JSON Schema of the results file. `python -m skillcov.reports.results_schema` prints it."""

import json

import msgspec

from skillcov.model.results import FORMAT, Results
from skillcov.reports.results_file import Summary


def render() -> str:
    (_, summary), definitions = msgspec.json.schema_components((Results, Summary))
    results = definitions.pop("Results")
    results["properties"] |= {"format": {"const": FORMAT}, "summary": summary}
    dialect = "https://json-schema.org/draft/2020-12/schema"
    schema = {"$schema": dialect, **results, "title": "skillcov results", "$defs": dict(sorted(definitions.items()))}
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    print(render(), end="")
