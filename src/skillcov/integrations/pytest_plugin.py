"""The pytest plugin. Every pytest run imports it, so it imports the rest of skillcov only when a test asks."""

from typing import TYPE_CHECKING, Any, Protocol, Unpack

import pytest

if TYPE_CHECKING:
    from skillcov.api.options import Options
    from skillcov.api.recordings import Traces
    from skillcov.integrations.assertions import Runs
    from skillcov.model.results import Results

_REPORTS = ("json", "html")
_SEEN = pytest.StashKey[list["Results"]]()
_SUMMARY = pytest.StashKey[str]()


class CheckSkills(Protocol):
    def __call__(self, traces: "Traces", **options: Unpack["Options"]) -> "Runs": ...


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("skillcov")
    group.addoption("--skillcov", action="store_true", help="print skill coverage over all the runs that tests checked")
    for name in _REPORTS:
        group.addoption(f"--skillcov-{name}", metavar="FILE", help=f"also write it as {name.upper()}")
    parser.addini("skillcov_skills", "skill folders for the check_skills fixture", type="paths")


@pytest.fixture(scope="session")
def check_skills(pytestconfig: pytest.Config) -> CheckSkills:
    """Check traces or recordings, with the options of `skillcov.check`, and get assertions on the result."""
    from skillcov.api import check
    from skillcov.integrations.assertions import Runs

    def checked(traces: "Traces", **options: Unpack["Options"]) -> Runs:
        __tracebackhide__ = True
        options.setdefault("skills", pytestconfig.getini("skillcov_skills"))
        report = check(traces, **options)
        if pytestconfig.getoption("skillcov") or any(_files(pytestconfig).values()):
            pytestconfig.stash.setdefault(_SEEN, []).append(report.results)
        runs = Runs(report)
        # A gate that waited for an assertion would pass whenever that is forgotten.
        return runs.assert_passed() if report.results.gates.any_set else runs

    return checked


def _files(config: pytest.Config) -> dict[str, str | None]:
    return {name: config.getoption(f"skillcov_{name}") for name in _REPORTS}


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, collect what a worker saw."""
    if sent := getattr(node, "workeroutput", {}).get("skillcov"):
        import msgspec

        from skillcov.model.results import Results

        node.config.stash.setdefault(_SEEN, []).extend(msgspec.msgpack.decode(sent, type=list[Results]))


def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    if not (config.getoption("skillcov") or any(_files(config).values())):
        return
    import msgspec

    from skillcov.analysis.merging import merge
    from skillcov.api import Report
    from skillcov.errors import UsageError
    from skillcov.judging.examiner import EMPTY

    seen = config.stash.get(_SEEN, [])
    if hasattr(config, "workeroutput"):
        config.workeroutput["skillcov"] = msgspec.msgpack.encode(seen)
        return
    try:
        report = Report(merge([EMPTY, *seen]))  # the first part sets no gate: the tests have held their own
        report.write(**_files(config))
        config.stash[_SUMMARY] = report.text().rpartition("\n")[0]
    except UsageError as error:
        config.stash[_SUMMARY] = f"Error: {error}"
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if summary := config.stash.get(_SUMMARY, ""):
        terminalreporter.section("skillcov")
        terminalreporter.write_line(summary)
