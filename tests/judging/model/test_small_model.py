"""A real inference server with a model far too small to judge. Its verdicts must not pass a gate.

transformers serve HuggingFaceTB/SmolLM2-135M-Instruct --port 8000
SKILLCOV_TEST_SERVER=http://127.0.0.1:8000/v1 pytest tests/judging/model/test_small_model.py -s
"""

import json
import os

import pytest
from made_up import MadeUp
from project import command

SERVER = os.environ.get("SKILLCOV_TEST_SERVER")
MODEL = os.environ.get("SKILLCOV_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
BODY = "---\nname: release\ndescription: Cuts a release.\n---\nSay why the release matters.\n"


@pytest.mark.skipif(not SERVER, reason="SKILLCOV_TEST_SERVER names no server")
def test_a_bad_judge_never_passes_a_run_that_broke_the_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "release/evals").mkdir(parents=True)
    (tmp_path / "release/SKILL.md").write_text(BODY)
    rules = {"format": 1, "skill": "release", "constraints": [{"shall": "say why it matters", "spans": [[5, 5]]}]}
    (tmp_path / "release/evals/constraints.yaml").write_text(json.dumps(rules))
    MadeUp().user("Cut a release.").load("release", BODY).shell("git tag v1").finish().save("run.jsonl")
    judge = ["--judge", f"openai:{MODEL}", "--judge-url", SERVER, "--judge-context", "4096", "--judge-timeout", "900"]
    gate = ["--min-following", "fully", "--json", "out.json", "--judge-concurrency", "1"]
    done = command("check", "run.jsonl", "--skills", "release", *judge, *gate)
    print(done.output)
    results = json.loads((tmp_path / "out.json").read_text())
    assert results["spend"][0]["input_tokens"] > 500
    assert results["spend"][0]["output_tokens"] > 0
    assert results["verdicts"][0]["verdict"] != "followed"
    assert done.exit_code in (1, 3)
