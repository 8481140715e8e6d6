"""A LangChain deep agent over Anthropic messages, traced by OpenInference."""

import json
import sys
from pathlib import Path

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langchain_anthropic import ChatAnthropic
from langchain_core.load import dumps
from langchain_core.messages import messages_to_dict
from openinference.instrumentation.langchain import LangChainInstrumentor

from recorder.drivers.spans import collect_spans, write_spans
from recorder.scenarios import INSTRUCTIONS


def main(output: Path) -> None:
    exporter = collect_spans()
    LangChainInstrumentor().instrument()
    agent = create_deep_agent(
        model=ChatAnthropic(model="scripted", max_tokens=1024),
        system_prompt=INSTRUCTIONS,
        backend=LocalShellBackend(Path.cwd(), inherit_env=True),
        skills=["/skills/"],
    )
    state = agent.invoke({"messages": [("user", sys.stdin.read())]}, {"configurable": {"thread_id": "scripted"}})
    write_spans(exporter, output)
    messages = state["messages"]
    (output / "messages.json").write_text(json.dumps([message.model_dump() for message in messages], indent=1))
    (output / "messages-to-dict.json").write_text(json.dumps(messages_to_dict(messages), indent=1))
    (output / "dumps.json").write_text(dumps({"messages": messages}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
