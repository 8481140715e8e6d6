import csv

import pytest

from skillcov import traces
from skillcov.loads import LoadFinder
from skillcov.skills import find_skills, plain_name


@pytest.mark.parametrize("loads_only", [False, True])
def test_real_runs_load_what_the_reference_says(shared, loads_only):
    corpus = shared / "corpus"
    finders = [LoadFinder([]), LoadFinder(find_skills([corpus / "skills"]))]
    options = traces.ReadOptions(loads_only=loads_only)
    for row in csv.DictReader((corpus / "loads.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        sources = traces.find([str(corpus / row["path"])]).sources
        (trace,) = (trace for source in sources for trace in traces.read(source, options).traces)
        for finder in finders:
            loaded = {load.skill for load in finder.find(trace) if load.status == "loaded"}
            assert loaded == {plain_name(name) for name in row["loaded"].split(",") if name}, row["path"]
