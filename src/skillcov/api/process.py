"""A worker in a child process.

It does not use multiprocessing, whose spawned children run the user's main script again.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Generic, NoReturn, Protocol, TypeVar

from skillcov.errors import UsageError

if TYPE_CHECKING:
    from subprocess import Popen

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve_spawned; serve_spawned()"
_READY = b"skillcov worker\n"
_BROKEN = (OSError, EOFError, ValueError, pickle.UnpicklingError)

Question = TypeVar("Question", contravariant=True)
Answer = TypeVar("Answer")


class Answerer(Protocol[Question, Answer]):
    def answer(self, questions: Sequence[Question], /) -> list[Answer]: ...

    def give_up(self, question: Question, /) -> Answer:
        """The answer to a question that kills each process that tries it."""


class NoProcess(UsageError):
    def __init__(self) -> None:
        super().__init__(f"a worker process cannot be started with {sys.executable}", remedy="Check its installation.")


class Process(Generic[Question, Answer]):
    """It starts when first asked, and again after a death. One thread may ask while another stops it."""

    def __init__(self, make: Callable[[], Answerer[Question, Answer]], folder: str) -> None:
        """`make` can be pickled. `folder` is what relative paths start from."""
        self._make, self._folder = make, folder
        self._child: int | Popen[bytes] | None = None
        self._pipes: tuple[IO[bytes], ...] = ()
        self._stopped = False
        self._lock = threading.Lock()

    def fork(self, others: Sequence["Process[Question, Answer]"]) -> None:
        """Start now as a copy of this process, which saves a Python's start, where that is safe."""
        with suppress(OSError):
            if sys.platform != "linux" or not _only_thread():
                return
            (questions, to_child), (from_child, answers) = os.pipe(), os.pipe()
            self._pipes = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")
            with os.fdopen(questions, "rb") as inlet, os.fdopen(answers, "wb") as outlet:
                # Ctrl-C is for the parent, which then stops its children.
                allowed = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                try:
                    self._child = os.fork()
                    if not self._child:
                        for process in others:
                            process._close_pipes()
                        _serve(self._make, inlet, outlet)
                finally:
                    signal.pthread_sigmask(signal.SIG_SETMASK, allowed)

    def answer(self, questions: Sequence[Question], tries: int = 2) -> list[Answer]:
        try:
            if not self._child:
                self._spawn()
            _send(questions, self._pipes[0])
            answer: list[Answer] | UsageError = pickle.load(self._pipes[1])
        except _BROKEN:
            self._end()
            self._close_pipes()
            if self._stopped:
                raise
            if len(questions) > 1:  # find the one that does it
                return [one for question in questions for one in self.answer([question])]
            if tries > 1:
                return self.answer(questions, tries - 1)
            return [self._make().give_up(questions[0])]
        if isinstance(answer, UsageError):
            raise answer
        return answer

    def stop(self) -> None:
        self._stopped = True
        self._end()
        self._close_pipes()

    def _spawn(self) -> None:
        import subprocess
        from subprocess import PIPE, Popen

        self._close_pipes()
        command = [sys.executable, "-c", _SERVE, *(str(Path(folder).absolute()) for folder in sys.path)]
        # On a machine without the folder, a relative path must not find some other file.
        folder = self._folder if Path(self._folder).is_dir() else os.sep
        apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        with self._lock:
            if self._stopped:
                raise EOFError
            if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("py"):
                raise NoProcess  # Python is embedded in another program
            try:
                child = Popen(command, stdin=PIPE, stdout=PIPE, cwd=folder, start_new_session=True, creationflags=apart)
            except OSError:
                raise NoProcess from None
            assert child.stdin and child.stdout
            self._child, self._pipes = child, (child.stdin, child.stdout)
        if child.stdout.readline() != _READY:
            self._end()
            raise NoProcess
        _send(self._make, child.stdin)

    def _end(self) -> None:
        with self._lock, suppress(OSError):
            child, self._child = self._child, None
            if isinstance(child, int):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
            elif child:
                child.kill()
                child.wait()

    def _close_pipes(self) -> None:
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.close()


def _only_thread() -> bool:
    """Libraries start threads that Python does not know of, and a thread that was joined lingers for a moment."""
    for _ in range(5 if threading.active_count() == 1 else 0):
        if len(list(Path("/proc/self/task").iterdir())) == 1:
            return True
        time.sleep(0.001)
    return False


def serve_spawned() -> NoReturn:
    outlet = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # an outside reader may print
    with suppress(*_BROKEN):
        outlet.write(_READY)
        outlet.flush()
        _serve(pickle.load(sys.stdin.buffer), sys.stdin.buffer, outlet)
    os._exit(0)


def _serve(make: Callable[[], Answerer[Any, Any]], inlet: IO[bytes], outlet: IO[bytes]) -> NoReturn:
    """Until the parent closes the pipe or dies."""
    try:
        gc.freeze()
        gc.set_threshold(50_000)  # a trace makes many objects and few cycles
        worker = make()
        while True:
            try:
                _send(worker.answer(pickle.load(inlet)), outlet)
            except UsageError as error:
                _send(error, outlet)
    finally:
        os._exit(0)


def _send(value: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
