"""Holding a call's output against its request: which skills did it deliver, and which did it fail to?"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from skillcov import late
from skillcov.loads.cleaning import plain, without_numbers
from skillcov.loads.known import Known
from skillcov.loads.page import Page
from skillcov.loads.remarks import is_remark
from skillcov.loads.requests import Request, Wanted
from skillcov.loads.sightings import Shortfall, Sighting
from skillcov.loads.tops import Top, to_lines
from skillcov.model.trace import Event, LoadStatus
from skillcov.skills import plain_name
from skillcov.traces.harness.serialised import decoded, text_within

_ERROR = late.pattern(
    r"no such file|not found|not exist|cannot (?:find|open|access|read)|can't (?:read|open)|permission denied"
    r"|is a directory|not permitted|access (?:is )?denied|^\W*(?:error|fatal)\b",
    re.IGNORECASE,
)
_LIMITER = late.pattern(r"\b(?:head|sed|awk)\b|-first|-totalcount|\[:\d|read\(\d", re.IGNORECASE)
_HEAD_WITHOUT_COUNT = late.pattern(r"\bhead +(?:-c|--bytes|-n *-|-n *\"?\$)")
_MAX_REASON = 300
_MAX_WANTED = 500


class Output:
    def __init__(self, event: Event, request: Request, known: Known, offered: Collection[str], recorded: bool) -> None:
        """`offered` are the plain names of the catalog. `recorded` is false for a format that keeps no outputs."""
        self.event, self.request, self.known, self.offered, self.recorded = event, request, known, offered, recorded
        self.wanted = request.wanted[:_MAX_WANTED]
        self.only_skills = not (request.other_files or request.other_output)
        self.alone = self.only_skills and len(self.wanted) == 1 and bool(self.wanted[0].folder)
        numbered = next((wanted for wanted in self.wanted if not wanted.exact), None)
        first = numbered or next(iter(self.wanted), None)
        # Any other file may itself be JSON that quotes a skill.
        carried = self.wanted or (request.names_skill_file and not (request.other_files or request.searches))
        text = (carried and text_within(decoded(event.text))) or event.text
        text = without_numbers(plain(text), first.first_line if first else 1, likely=bool(numbered))
        self.page = Page(text, known, event.truncated, request.echoed, self.alone)

    @cached_property
    def errors(self) -> list[str]:
        return [line for line in self.page.lines if len(line) < 1000 and _ERROR.search(line)]

    def findings(self) -> Iterator[Sighting | Shortfall]:
        free = list(self.page.tops)
        tops = self._match_tops(free)
        limited = bool(_LIMITER.search(self.request.source))
        examples = set() if limited else self.page.examples()  # a window may end inside a code block
        free = [top for top in free if top not in examples]
        strays = [top for top in free if not self.alone and self._is_stray_skill(top)]
        # Where other things were printed too, any frontmatter may be the start of one.
        for start_of_file in (*tops.values(), *(strays if self.only_skills and not self._has_pattern() else free)):
            self.page.claim(start_of_file.line)
        cursor: int | None = 0 if self.only_skills or self.request.skill_first else None
        delivered = set()
        shortfalls = []
        for at, wanted in enumerate(self.wanted):
            top = tops.get(at)
            name = self.known.name(wanted.folder, top.name if top else "")
            start = top.line if top else self._start(wanted, cursor)
            if name and start is not None:
                count = wanted.line_count
                first = 1 if top and self.page.lines[start] == "---" else wanted.first_line
                short = not wanted.first_line or bool(_HEAD_WITHOUT_COUNT.search(self.request.source))
                yield from self.page.sightings(name, self.request.route, start, count, first, wanted.divider, short)
                delivered.add(name)
                end = self.page.end(start, count, wanted.divider)
                cursor = end if self.only_skills or end - start == count else None
            elif name and wanted.first_line == 1:
                shortfalls.append(self._shortfall(name, wanted))
        for top in strays:
            route = self.request.route if self.request.names_skill_file else "output"
            count = next((wanted.line_count for wanted in self.wanted if not wanted.folder), None)
            yield from self.page.sightings(self.known.name(top.name), route, top.line, count, limited=limited)
        if self.request.searched and not (delivered or strays):
            yield from self._whole_bodies()
        yield from {short.name: short for short in shortfalls if short.name not in delivered}.values()

    def _whole_bodies(self) -> Iterator[Sighting]:
        """The given skills of which a search printed every line."""
        text = "".join(f"{line.rstrip()}\n" for line in self.page.lines)
        for name in self.request.searched[:_MAX_WANTED]:
            if skill := self.known.skill(name):
                body = to_lines(skill.text)[skill.body_line - 1 :]
                if all(f"{line.strip()}\n" in text for line in body):  # each may follow a path and a number
                    yield Sighting(skill.name, self.request.route, body, skill.body_line)

    def _has_pattern(self) -> bool:
        return any(not wanted.folder for wanted in self.wanted)

    def _match_tops(self, free: list[Top]) -> dict[int, Top]:
        """Take from `free` the top of each wanted file: by name, and then by order."""
        tops: dict[int, Top] = {}
        # A window at an unknown place may hold just the frontmatter, and then other output would pass for its body.
        from_top = [
            (at, wanted)
            for at, wanted in enumerate(self.wanted)
            if wanted.folder and (wanted.first_line == 1 or (not wanted.first_line and self.only_skills))
        ]
        names = {top: plain_name(self.known.name(top.name)) for top in free}
        for by_name in (True, False):
            for at, wanted in from_top:
                name = plain_name(self.known.name(wanted.folder))
                if at in tops or not (by_name or self.alone or (wanted.sure and not self._complaint(wanted))):
                    continue
                top = next((top for top in free if not by_name or names[top] == name), None)
                # A file that starts with no frontmatter may show one further down, as an example.
                if top and not (self.alone and not by_name and any(self._foreign(self.page.lines[: top.line]))):
                    tops[at] = top
                    free.remove(top)
        return tops

    def _foreign(self, lines: list[str]) -> Iterator[str]:
        return (line for line in lines if line.startswith(("#", "```")) and line not in self.request.echoed)

    def _is_stray_skill(self, top: Top) -> bool:
        """Whether text that no path accounts for is a skill that the call fetched."""
        request = self.request
        if not top.name or request.searches or self.page.line_before(top).startswith("```"):
            return False
        if all(line in request.source for line in self.page.body_start(top)):  # none, or the agent's own words
            return False
        if any(not wanted.folder and wanted.first_line == 1 for wanted in self.wanted):
            return top.typical or not request.other_files
        if not request.other_output or any(not wanted.first_line for wanted in self.wanted):
            return False
        familiar = self.known.skill(top.name) is not None or plain_name(top.name) in self.offered
        return familiar or (request.names_skill_file and (top.typical or top.name in request.source))

    def _start(self, wanted: Wanted, cursor: int | None) -> int | None:
        """Where a window with no recognised top begins, if it was printed at all."""
        if cursor is None or self._complaint(wanted) or self.event.status in ("denied", "unanswered"):
            return None
        if not self.only_skills and not (wanted.sure and wanted.first_line):
            return None
        if self.alone and self.event.status == "error" and not self.request.echoed:
            return None
        lines = self.page.lines
        while cursor < len(lines) and lines[cursor] in self.request.echoed:
            cursor += 1
        text = [
            line for line in lines[cursor : self.page.end(cursor, wanted.line_count, wanted.divider)] if line.strip()
        ]
        if wanted.first_line != 1:
            return cursor if text else None
        is_text = not is_remark(text, wanted.folder, self.known)
        taken = any(top.line == cursor for top in self.page.tops)
        return cursor if is_text and not taken and not _ERROR.search(text[0]) else None

    def _complaint(self, wanted: Wanted) -> str:
        """The line of the output that says why the file could not be read."""
        tail = f"{wanted.folder}/skill.md".lower()
        for line in self.errors:
            lowered = line.lower().replace("\\", "/")
            if tail in lowered or " skill.md: " in lowered or (self.alone and len(self.page.lines) < 3):
                return line
        return ""

    def _shortfall(self, name: str, wanted: Wanted) -> Shortfall:
        event = self.event
        said = self._complaint(wanted) or (event.text if self.alone or event.status == "denied" else "")
        status: LoadStatus = "failed"
        unblamed = event.status in ("ok", "unknown") and not self._complaint(wanted)
        if event.status == "unanswered" or (unblamed and not self.recorded):
            status, said = "unresolved", "no result of the read is recorded"
        elif event.truncated and not self._complaint(wanted):
            status, said = "unresolved", "the output was cut, and what is left does not hold the skill"
        elif wanted.sure and unblamed and (event.text.strip() or event.status == "unknown"):
            status, said = "unresolved", "the output does not show the skill's text"
        return Shortfall(
            name, self.request.route, status, " ".join(said[:_MAX_REASON].split()) or "nothing of the file was printed"
        )
