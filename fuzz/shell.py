"""Fuzz the shell parsers: `pip install atheris && python fuzz/shell.py -max_total_time=60 -timeout=10`.

The first byte picks the dialect and the call's status. Keep each finding as a test in tests/activity/.
"""

import sys

import atheris

with atheris.instrument_imports(include=["skillcov"]):
    from skillcov.activity.observer import observe
    from skillcov.loads import LoadFinder
    from skillcov.model.trace import Event, Shell, Trace

DIALECTS = ("posix", "posix", "powershell", "cmd")
STATUSES = ("ok", "error", "unknown")
# Bytes from 128 up stand for pieces that chance alone would rarely spell.
SPELLED = (
    "cat |sed -n |sed -i s/a/b/ |head -|tail -n +|awk 'NR<|tee |echo |printf |cp |mv |rm |cd |bash -c |sudo |eval |"
    "python -c |python -m |find -exec |xargs |exit |set -e|export |git show a:|patch |apply_patch |bat -r |trap |"
    "a/SKILL.md|s.sh|<<E|<<'E'|\nE\n|<<<|$(|${| && |; do |; done|for a in |if |; then |; fi|case |;; esac|f() { |; }|"
    "2>&1|1,9p|gc |Set-Content |select -First |foreach ($a in |@'\n|\n'@|open('|import os; os.system(|"
    "*** Begin Patch\n|*** Update File: |\n--- a\n+++ b\n|@@ -1 +1 @@\n|---\nname: a\ndescription: b\n---\n"
)
PIECES = SPELLED.split("|")


def try_line(data: bytes) -> None:
    if not data:
        return
    line = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data[1:])
    action = Shell(line, "/app", DIALECTS[data[0] % 4])
    event = Event(kind="call", line=1, actions=(action,), status=STATUSES[data[0] % 3], text=line[len(line) // 2 :])
    trace = Trace(id="fuzz", path="fuzz", format="made-up", events=(event,), ending="finished")
    assert all(command.words for command in observe(trace).commands)
    LoadFinder([]).find(trace)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_line)
    atheris.Fuzz()
