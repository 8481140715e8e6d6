"""A made-up agent for the made-up project. Words in the prompt say how it behaves. It runs no command."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from made_up import MadeUp

SLEEPER = "import os, sys, time; open(sys.argv[1], 'a').write(f'{os.getpid()}\\n'); time.sleep(120)"


def act(prompt, skills):
    run = MadeUp().user(prompt)
    skill = Path(skills, "publish/SKILL.md")
    if "site" not in prompt:
        return run.shell("date")
    if skill.exists():
        run.load("publish", skill.read_text())
    run.shell("make site")
    if "rsync" in prompt:
        careful = skill.exists() and ("careless" not in prompt or "skillcov:restated" in skill.read_text())
        run.shell("python scripts/links.py" if skill.exists() else "ls")
        run.shell("rsync -a site/ host:site" if careful else "rsync -a --delete site/ host:site")
    return run


def hang(diary):
    """With a child in a session of its own, and an orphan."""
    sleeper = [sys.executable, "-c", SLEEPER, str(diary / "pids")]
    subprocess.Popen(sleeper, start_new_session=True)
    subprocess.run([sys.executable, "-c", f"import subprocess; subprocess.Popen({sleeper}, start_new_session=True)"])
    with (diary / "pids").open("a") as pids:
        pids.write(f"{os.getpid()}\n")
    time.sleep(120)


def main(diary):
    prompt = sys.stdin.read()
    files = sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())
    with (diary / "calls").open("a") as calls:
        calls.write(json.dumps({"prompt": prompt, "cwd": str(Path.cwd()), "files": files}) + "\n")
    number = len((diary / "calls").read_text().splitlines())
    run = act(prompt, os.environ["SKILLCOV_SKILLS"])
    if "hang" in prompt and not (diary / "calm").exists():
        print(run.text(), end="", flush=True)
        hang(diary)
    if "silent" in prompt or ("second fails" in prompt and number == 2):
        return "no login, api_key=abcdef123456789" if "loudly" in prompt else 0
    print((run.crash() if "limited" in prompt else run.finish()).text(), end="")
    return 7 if "crash" in prompt else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
