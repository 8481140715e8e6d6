"""Which case a trace is a run of."""

from collections.abc import Sequence
from pathlib import PurePath

from xxhash import xxh3_64_hexdigest

from skillcov.model.case import Case
from skillcov.model.trace import Trace

# A shorter prompt could stand inside an unrelated request by chance.
_LEAST_EMBEDDED_PROMPT = 20


def prompt_digest(case: Case) -> str:
    return xxh3_64_hexdigest(case.prompt.encode(errors="replace"))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


class CaseMatcher:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._by_id = {case.id: case for case in cases}
        self._by_prompt: dict[str, list[Case]] = {}
        for case in sorted(cases, key=lambda case: -len(case.prompt)):
            self._by_prompt.setdefault(_plain(case.prompt), []).append(case)

    def match(self, trace: Trace) -> Case | None:
        """By the id that `skillcov run` recorded, else by the first request, else by a task, file or folder name."""
        if not self._by_id:
            return None
        request = _plain(trace.request)
        alike = self._by_prompt.get(request) or self._embedded(request)
        recorded = self._by_id.get(trace.run.case)
        # Two cases files may use one id, so a request that plainly belongs to another case wins.
        if recorded and (recorded in alike or not request or trace.run.prompt_digest == prompt_digest(recorded)):
            return recorded
        if len(alike) == 1:
            return alike[0]
        path = PurePath(trace.path)
        for name in (trace.run.task, path.name.split(".")[0], *reversed(path.parts[:-1])):
            named = self._by_id.get(name) or self._by_id.get(name.removeprefix("eval-").removeprefix("case-"))
            if named and (named in alike or not request or (not alike and not named.id.isdigit())):
                return named
        return None

    def _embedded(self, request: str) -> list[Case]:
        """Harnesses wrap a prompt in words of their own. The longest prompt found inside is the one."""
        found = (
            c for prompt, c in self._by_prompt.items() if len(prompt) >= _LEAST_EMBEDDED_PROMPT and prompt in request
        )
        return next(found, [])
