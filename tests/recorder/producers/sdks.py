"""The agent SDKs. Each is played by the module of its name in `recorder.drivers`, in its own environment."""

from collections.abc import Callable

from recorder.producers.base import Producer, Take
from recorder.scenarios import CORE
from recorder.script import Call, Toolbox

_OPT_IN = "OTEL_SEMCONV_STABILITY_OPT_IN"
_OPENTELEMETRY = ("opentelemetry-sdk==1.45.2", "opentelemetry-exporter-otlp-proto-common==1.45.2")


def _driver(name: str) -> Callable[[Take], None]:
    def play(take: Take) -> None:
        take.run("-m", f"recorder.drivers.{name}", str(take.output), take.mode, prompt=take.scenario.prompt)

    return play


def _sdk(name: str, packages: tuple[str, ...], toolbox: Toolbox, **options) -> Producer:
    return Producer(name, "pip", packages, "bin/python", "skills", toolbox, _driver(name), **options)


STRANDS = _sdk(
    "strands",
    ("strands-agents[openai]==1.72.0", "strands-agents-evals==1.7.0", *_OPENTELEMETRY),
    Toolbox(
        load=lambda skill: Call("skills", {"skill_name": skill}),
        run=lambda command: Call("shell", {"command": command}),
        write=lambda path, content: Call("write", {"path": path, "content": content}),
    ),
    modes={
        "latest": {_OPT_IN: "gen_ai_latest_experimental"},
        "attributes": {_OPT_IN: "gen_ai_latest_experimental,gen_ai_span_attributes_only"},
        "snapshots": {},
    },
)

ADK = _sdk(
    "adk",
    ("google-adk==2.17.1", *_OPENTELEMETRY),
    Toolbox(
        load=lambda skill: Call("load_skill", {"skill_name": skill}),
        run=lambda command: Call("Execute", {"command": command}),
        write=lambda path, content: Call("WriteFile", {"path": path, "content": content}),
    ),
    opening=(Call("list_skills", {}),),
    # By default ADK's spans hold no content.
    modes={
        "content": {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY"},
        "legacy": {"ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN": "1"},
    },
)

DEEPAGENTS = _sdk(
    "deepagents",
    ("deepagents==0.7.32", "openinference-instrumentation-langchain==0.1.90", *_OPENTELEMETRY),
    Toolbox(
        load=lambda skill: Call("read_file", {"file_path": f"/skills/{skill}/SKILL.md"}),
        run=lambda command: Call("execute", {"command": command}),
        write=lambda path, content: Call("write_file", {"file_path": path, "content": content}),
    ),
    absolute_paths=False,
    scenarios=(*CORE, "tolerated"),
)

INSPECT = _sdk(
    "inspect",
    ("inspect-ai==0.3.299", "anthropic==2.25.0"),
    Toolbox(
        load=lambda skill: Call("skill", {"command": skill}),
        run=lambda command: Call("bash", {"command": command}),
        write=lambda path, content: Call("write_file", {"path": path, "content": content}),
    ),
    absolute_paths=False,
    own_workspace=True,
    scenarios=CORE,
)
