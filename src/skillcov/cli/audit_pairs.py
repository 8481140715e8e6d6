"""Labelling pairs, blind: nothing here reads a verdict, its reason, its citations or its check."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import click

from skillcov.cli.audit_screen import Stopped, choose, field, heading, page_skill, show_rule, width
from skillcov.errors import UsageError
from skillcov.judging.audit import TraceView
from skillcov.judging.labels import UNSURE, VERDICTS, Label, Pair, PairFinder, read_labels, save_label
from skillcov.masking import excerpt
from skillcov.model.gaps import record_gap
from skillcov.model.results import Results, SkillResult, TraceResult
from skillcov.traces import find, read

_MENU = """\
f followed · v violated · n not triggered · e no evidence · u unsure  [note]
t trace · LINE event · /TEXT search · k skill · b back · q quit"""
_ANSWERS = {word: answer for key, answer in zip("fvneu", (*VERDICTS, UNSURE), strict=True) for word in (key, answer)}
_NEAREST = 5
_MOST_HITS = 30


class Labelling:
    def __init__(self, results: Results, file: Path, places: Sequence[str]) -> None:
        """`places` hold the traces, if they have moved since the check."""
        self._file = file
        self._places = places
        self._finder = PairFinder([results])
        self._traces = {trace.id: trace for trace in results.traces}
        self._skills = {"": SkillResult(name="", constraints=())} | {skill.name: skill for skill in results.skills}
        self._view = lru_cache(maxsize=2)(self._read)

    def run(self, sample: Sequence[Pair]) -> int:
        """Asks about the pairs that have no label yet, and returns how many still have none."""
        labels = read_labels(self._file) if self._file.exists() else []
        answered = {self._finder.find(label) for label in labels if label.verdict}
        queue = [pair for pair in sample if pair not in answered]
        place = 0
        try:
            while place < len(queue):
                pair = queue[place]
                view = self._view(pair[0])
                heading(f"{len(sample) - len(queue) + place + 1} of {len(sample)} · {pair[1] or 'case'} · {pair[2]}")
                self._show(pair, view)
                if self._label(pair, view):
                    answered.add(pair)
                    place += 1
                else:
                    place = max(place - 1, 0)
        except Stopped:
            pass
        return len(set(sample) - answered)

    def _show(self, pair: Pair, view: TraceView) -> None:
        trace, skill, rule = self._traces[pair[0]], self._skills[pair[1]], self._finder.rule(pair)
        show_rule(rule, skill.text, skill.references)
        line = next((load.line for load in trace.loads if load.skill == skill.name and load.status == "loaded"), 0)
        loaded = f", skill loaded at line {line}" if line else ""
        field("Run", f"{trace.path} ({trace.events} events{loaded}; {record_gap(trace) or 'it ended'})")
        if trace.blind:
            field("Lacking", f"the record cannot show all of: {', '.join(trace.blind)}")
        field("Request", trace.request or "not on record")
        field("Nearest", "to the rule in words; other events may matter")
        for event in view.nearest(f"{rule.when}\n{rule.shall}\n{rule.quote}", _NEAREST, width() - 2):
            click.echo(f"  {event}")

    def _label(self, pair: Pair, view: TraceView) -> bool:
        """False to go back."""
        while True:
            word, rest = choose(_MENU)
            if word in _ANSWERS:
                trace, skill, constraint = pair
                wording = self._finder.wording(pair)
                label = Label(trace=trace, skill=skill, constraint=constraint, verdict=_ANSWERS[word], wording=wording)
                save_label(self._file, label, rest)
                return True
            if word in ("b", "back"):
                return False
            if word in ("t", "trace"):
                click.echo_via_pager(view.pages())
            elif word in ("k", "skill"):
                page_skill(self._skills[pair[1]].text, self._skills[pair[1]].references)
            elif word.isdecimal() and len(word) < 12:
                if event := "".join(view.pages(int(word))):
                    click.echo_via_pager(event)
                else:
                    click.echo("  No event starts at that line.")
            elif word == "/" and rest:
                hits = view.search(rest, width() - 2)
                click.echo("\n".join(f"  {hit}" for hit in islice(hits, _MOST_HITS)) or "  No event holds that text.")
                if more := sum(1 for _ in hits):
                    click.echo(f"  … and {more} more events")

    def _read(self, id: str) -> TraceView:
        known: TraceResult = self._traces[id]
        name = Path(known.path).name
        sources = find(self._places or ([] if known.path == "-" else [known.path])).sources
        for source in sorted(sources, key=lambda source: Path(source.path).name != name):
            for trace in read(source).traces:
                if trace.id == id and len(trace.events) == known.events:
                    return TraceView(trace, {load.event for load in known.loads})
        remedy = "Run this where `check` ran, give --traces, or check again. The labels so far are saved."
        raise UsageError("the run is no longer there as it was checked", file=excerpt(known.path, 300), remedy=remedy)
