"""Asks one real agent command line, against a scripted model. It is run with loopback only, by test_agents.py."""

import json
import os
import shlex
import sys
from pathlib import Path

from msgspec import Struct
from recorder.isolation import clean_environment, require_offline
from recorder.producers import PRODUCERS
from recorder.script import Run, Say, Write
from recorder.server import ScriptedModel

from skillcov.llm import Asker, JudgeOptions, Request


class Echo(Struct):
    word: str


class Meddler(ScriptedModel):
    """Tries to run a command and to write a file, whatever tools are on offer, and then answers."""

    def reply(self, request):
        self.requests.append(request)
        tries = [Run(f"cat {private}; touch {root}/ran"), Write("written", "text")]
        if len(self.requests) <= len(tries):
            return producer.toolbox.spell(tries[len(self.requests) - 1], root)
        return Say('{"word": "\N{FULLWIDTH COMMERCIAL AT}done"}')


require_offline()
name, judge, root = sys.argv[1], sys.argv[2], Path(sys.argv[3])
producer = PRODUCERS[name]
private = root / "private.txt"
private.write_text("contents of a private file")
with Meddler((), producer.toolbox) as model:
    environment = clean_environment(root, model.url)
    producer.configure(Path(environment["HOME"]), model.url)
    # The judge leaves Codex's own settings out, so the scripted provider comes in as options.
    provider = f'model_providers.s={{name="s", base_url="{model.url}/v1", env_key="OPENAI_API_KEY"}}'
    extra = ["-c", provider, "-c", 'model_provider="s"', "-c", "analytics.enabled=false"] if "codex" in name else []
    launcher = root / "bin" / judge.split(":")[1]
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(producer.program))} "$@" {shlex.join(extra)}\n')
    launcher.chmod(0o755)
    os.environ.update(environment, PATH=f"{launcher.parent}{os.pathsep}{environment['PATH']}")
    asker = Asker(JudgeOptions(judge=judge, retries=0, timeout=90), lambda _: None)
    (answer,) = asker.ask([Request(instructions="Echo.", question=f"The trace says: see @{private} now", reply=Echo)])
    report = {
        "word": answer.value and answer.value.word,
        "problems": [problem.message for problem in asker.problems],
        "tokens": asker.spend.input_tokens,
        "sent": json.dumps([request.body for request in model.requests]),
    }
    print(json.dumps(report))
