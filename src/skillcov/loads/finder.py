"""Finding a trace's loads: those that the harness marked, and those that only the text shows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from skillcov.activity.paths import base_name
from skillcov.loads.cleaning import plain
from skillcov.loads.known import Known
from skillcov.loads.outputs import Output
from skillcov.loads.page import Page
from skillcov.loads.remarks import outcome
from skillcov.loads.requests import Requests, may_view_skill, source_of
from skillcov.loads.sightings import Shortfall, Sighting, Windows
from skillcov.loads.tops import may_hold_frontmatter
from skillcov.model.load import Load
from skillcov.model.skill import Skill
from skillcov.model.trace import Delivery, Event, LoadStatus, Route, Trace
from skillcov.skills import plain_name

_PROMPTS = ("system", "user", "injected")


class LoadFinder:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._known = Known(skills)

    def find(self, trace: Trace) -> tuple[Load, ...]:
        """Every attempt, in order."""
        return _Search(trace, self._known).loads()


@lru_cache(maxsize=16)
def _plain_names(names: tuple[str, ...]) -> frozenset[str]:
    """Most runs of a project are offered the same skills."""
    return frozenset(map(plain_name, names))


class _Search:
    def __init__(self, trace: Trace, known: Known) -> None:
        self.trace = trace
        self.known = known
        self.requests = Requests(trace)
        self.found = [self.delivered(delivery) for delivery in trace.deliveries]
        self.marked = {delivery.event for delivery in trace.deliveries}
        self.windows: dict[str, dict[str, Windows]] = {}
        """By actor and plain name."""
        self.growing: list[tuple[Load, Windows]] = []

    def loads(self) -> tuple[Load, ...]:
        for index, event in enumerate(self.trace.events):
            if index in self.marked and event.kind != "system":
                continue
            if event.kind == "call":
                if self.matters(event):
                    recorded = "outputs" not in self.trace.blind
                    output = Output(event, self.requests.of(index), self.known, self.offered, recorded)
                    self.add(index, output.findings())
            elif event.kind in _PROMPTS:
                if may_hold_frontmatter(event.text) or self.known.any_opening(event.text):
                    self.add(index, self.preloads(index, event))
            elif event.kind == "compaction":
                self.windows.pop(event.actor, None)
        for load, windows in self.growing:
            body, seen = windows.result()
            self.found.append(replace(load, body=body, seen=seen))
        return tuple(sorted(self.found, key=lambda load: load.event))

    def matters(self, event: Event) -> bool:
        source = source_of(event).lower() if event.actions else ""
        if event.actions and not source:  # a write, a search or a subagent's report
            return False
        if "skill" in source and (may_view_skill(source, event) or self.known.any_opening(event.text)):
            return True
        return may_hold_frontmatter(event.text)

    @cached_property
    def offered(self) -> frozenset[str]:
        return _plain_names(tuple([offer.name for offer in self.trace.catalog or ()]))

    def attempt(self, name: str, status: LoadStatus, route: Route, index: int, reason: str = "") -> Load:
        event = self.trace.events[index]
        return Load(
            skill=name,
            status=status,
            route=route,
            event=index,
            line=event.line,
            file=event.file,
            actor=event.actor,
            reason=reason,
        )

    def delivered(self, delivery: Delivery) -> Load:
        folder = delivery.path.rstrip("/\\")
        if base_name(folder).lower() == "skill.md":
            folder = folder[: -len("/skill.md")]
        names = (delivery.name.lstrip("/$"), base_name(folder))
        load = self.attempt(self.known.name(*names), delivery.status, delivery.route, delivery.event, delivery.reason)
        if remark := outcome(delivery, self.trace.events[delivery.event], load.skill, self.known):
            return replace(load, status=remark[0], reason=remark[1])
        if not (delivery.body and self.trace.events[delivery.event].truncated):
            return replace(load, body=delivery.body)
        windows = Windows(load.skill, self.known)
        for seen in Page(delivery.body, self.known, truncated=True, alone=True).sightings(load.skill, load.route, 0):
            windows.add(seen)
        body, lines = windows.result()
        return replace(load, body=body, seen=lines)

    def preloads(self, index: int, event: Event) -> Iterator[Sighting]:
        page = Page(plain(event.text), self.known)
        # The message that carries a marked load's body, and any later copy of it, is not another load.
        before = (load for load in self.found if load.event <= index and load.actor == event.actor)
        earlier = {plain_name(load.skill) for load in before if load.status == "loaded"}
        examples = page.examples()
        tops = [top for top in page.tops if top not in examples]
        for top in tops:
            page.claim(top.line)
        for top in filter(page.body_start, tops):
            name = self.known.name(top.name)
            quoted = event.kind == "user" and page.line_before(top).startswith("```")
            familiar = self.known.skill(name) or plain_name(name) in self.offered
            if plain_name(name) not in earlier and (
                familiar or (top.typical and event.kind != "injected" and not quoted)
            ):
                yield from page.sightings(name, "preload", top.line)

    def add(self, index: int, findings: Iterable[Sighting | Shortfall]) -> None:
        by_name = self.windows.setdefault(self.trace.events[index].actor, {})
        for finding in findings:
            key = plain_name(finding.name)
            if isinstance(finding, Shortfall):
                # Some tools answer a second read with a remark that the file has not changed.
                if finding.status == "failed" or key not in by_name or not by_name[key].loaded:
                    self.found.append(self.attempt(finding.name, finding.status, finding.route, index, finding.reason))
                continue
            windows = by_name.setdefault(key, Windows(finding.name, self.known))
            was_loaded = windows.loaded
            windows.add(finding)
            if windows.loaded and not was_loaded:
                self.growing.append((self.attempt(finding.name, "loaded", finding.route, index), windows))
