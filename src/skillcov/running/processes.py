"""Ending everything that a trial started, and nothing else."""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

_GRACE_SECONDS = 1.0
_SWEEPS = 50
_PR_SET_CHILD_SUBREAPER = 36


def take_charge() -> None:
    """Leave the terminal's process group, and on Linux become the parent of any descendant that loses its own."""
    signal.signal(signal.SIGINT, lambda *_: None)  # the command tells its trials when to stop
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_descendants(pid: int) -> None:
    """By descent rather than by process group, since agents give each command a group of its own."""
    asked = _descendants(pid)
    for process in asked:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    while any(map(_is_alive, asked)) and time.monotonic() < deadline:
        time.sleep(0.01)
    for _ in range(_SWEEPS):
        left = [*filter(_is_alive, asked), *_descendants(pid)]
        if not left:
            return
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def end_group(pid: int) -> None:
    """What is left in the group of a process that called `take_charge`."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return list(filter(_is_alive, psutil.Process(pid).children(recursive=True)))
    except psutil.Error:
        return []


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
