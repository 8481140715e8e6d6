"""Cases for the scenario gaps: a model's where one is at hand, and drafts for the rest."""

from collections.abc import Callable, Collection

from skillcov.analysis import Analysis
from skillcov.analysis.gaps import find_gaps
from skillcov.llm import Asker
from skillcov.running.composing import compose
from skillcov.running.drafting import NewCase, aims, draft


def new_cases(
    analysis: Analysis,
    asker: Asker | None,
    notify: Callable[[str], None],
    *,
    most: int | None = None,
    skills: Collection[str] | None = None,
    tried: Collection[str] = (),
) -> list[NewCase]:
    """For the best-ranked gaps first. None repeats a prompt of the results' cases, or one of `tried`."""
    results = analysis.results
    prompts = dict.fromkeys([*(case.prompt for case in results.cases), *tried])
    wanted = [aim for aim in aims(find_gaps(analysis), results) if skills is None or aim.skill.name in skills]
    written = compose(wanted[:most], prompts, asker, notify) if asker else []
    for problem in asker.problems if asker else ():
        notify(problem.message)
    cases = []
    for index, aim in enumerate(wanted):
        case = (written[index] if index < len(written) else None) or draft(aim, results, prompts)
        if case and case.prompt not in prompts:
            prompts[case.prompt] = None
            cases.append(case)
    return cases[:most]
