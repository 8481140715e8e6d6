"""Finding the pair that a label speaks of."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import PurePosixPath

from skillcov.judging.labels.label import Label, Pair
from skillcov.model.results import Results
from skillcov.model.skill import Constraint
from skillcov.skills import plain_name


class PairFinder:
    def __init__(self, all_results: Sequence[Results]) -> None:
        self._traces: dict[str, set[str]] = defaultdict(set)
        self._pairs: dict[tuple[str, str], set[Pair]] = defaultdict(set)
        self._rules: dict[tuple[str, str], list[Constraint]] = defaultdict(list)
        for results in all_results:
            for trace in results.traces:
                path = PurePosixPath(_key(trace.path))
                endings = ("/".join(path.parts[start:]) for start in range(len(path.parts)))
                for name in (_key(trace.id), str(path), path.stem, *endings):
                    self._traces[name].add(trace.id)
            for v in results.verdicts:
                self._pairs[v.trace, v.constraint.casefold()].add((v.trace, v.skill, v.constraint))
            for key, rule in results.constraints().items():
                self._rules[key].append(rule)

    def rule(self, pair: Pair) -> Constraint:
        return self._rules[pair[1:]][0]

    def wording(self, pair: Pair) -> str:
        return _digest(self.rule(pair))

    def find(self, label: Label) -> Pair | str:
        """The pair, or else why there is none."""
        traces = self._traces.get(_key(label.trace))
        if not traces:
            return "no trace has this id or file name"
        pairs = [pair for trace in traces for pair in self._pairs.get((trace, label.constraint.casefold()), ())]
        pairs = [pair for pair in pairs if not label.skill or plain_name(label.skill) == plain_name(pair[1])]
        pairs = [pair for pair in pairs if pair[2] == label.constraint] or pairs
        if not pairs:
            return "the trace has no verdict on this constraint"
        if len(pairs) > 1:
            return "several pairs fit; give the trace's id and the skill"
        if label.wording and any(_digest(rule) != label.wording for rule in self._rules[pairs[0][1:]]):
            return "the constraint was reworded after it was labelled"
        return pairs[0]


def _key(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").casefold()


def _digest(rule: Constraint) -> str:
    # It starts with a letter, so that no spreadsheet takes it for a number.
    return "w" + sha256(f"{rule.when}\n{rule.shall}".encode(errors="replace")).hexdigest()[:8]
