"""Every agent that the recorder can install and drive, by name."""

from recorder.producers.command_lines import CLAUDE_CODE, CODEX, CODEX_CODE_MODE, GEMINI, OPENCODE
from recorder.producers.sdks import ADK, DEEPAGENTS, INSPECT, STRANDS

PRODUCERS = {
    producer.name: producer
    for producer in (CLAUDE_CODE, CODEX, CODEX_CODE_MODE, GEMINI, OPENCODE, STRANDS, ADK, DEEPAGENTS, INSPECT)
}
