"""Set up `.venv` and run the example or the tests: `python3 scripts/dev.py example|test [arguments]`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
EXAMPLE = ["check", "examples/runs", "--skills", "examples/skills", "--cases", "examples/cases.json"]


def run(*command: str) -> int:
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    return subprocess.call([BIN / "python", "-m", *command], cwd=ROOT, env={**os.environ, "PATH": path})


def install(extras: str) -> None:
    """Only when the requirements changed, so that later runs need no network."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = BIN.parent / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing skillcov{extras} into .venv", file=sys.stderr)
    if not BIN.exists():
        venv.create(BIN.parent, with_pip=True)
    if run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}"):
        sys.exit("The installation failed; see pip's message above.")
    stamp.write_bytes(wanted)


def main(job: str = "", *arguments: str) -> int:
    if job == "test":
        install("[dev]")
        return run("pytest", *arguments)
    if job != "example":
        sys.exit(__doc__)
    install("")
    print("$ skillcov", *EXAMPLE, *arguments, flush=True)
    status = run("skillcov", *EXAMPLE, *arguments)
    if status != 1:
        return status
    print("\nThe made-up runs are meant to fail this gate. Try your own: .venv/bin/skillcov check --help")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
