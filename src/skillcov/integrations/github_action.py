"""The step that `action.yml` runs. Inputs come through the environment, so that no shell reads them."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

_REPORTS = {
    "json": "results.json",
    "html": "report.html",
    "junit": "junit.xml",
    "cobertura": "cobertura.xml",
    "sarif": "report.sarif",
    "markdown": "summary.md",
}


def _lines(name: str) -> list[str]:
    return [line.strip() for line in os.environ.get(name, "").splitlines() if line.strip()]


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    folder = Path(os.environ["INPUT_REPORTS"])
    summary = folder / _REPORTS["markdown"]
    summary.unlink(missing_ok=True)
    try:
        options = shlex.split(os.environ.get("INPUT_OPTIONS", ""))
    except ValueError as error:
        print(f"Error: the `options` input cannot be split into words: {error}.", file=sys.stderr)
        return 2
    options += [f"--skills={skills}" for skills in _lines("INPUT_SKILLS")]
    options += [f"--{name}={folder / file}" for name, file in _REPORTS.items()]
    # The runner obeys `::command::` lines, and the report quotes traces.
    token = os.urandom(16).hex()
    print(f"::stop-commands::{token}", flush=True)
    status = subprocess.call([sys.executable, "-P", "-m", "skillcov", "check", *options, "--", *_lines("INPUT_TRACES")])
    print(f"::{token}::", flush=True)
    _append("GITHUB_OUTPUT", f"status={status}\n")
    if summary.exists():
        _append("GITHUB_STEP_SUMMARY", summary.read_text("utf-8"))
    return status


if __name__ == "__main__":
    sys.exit(main())
