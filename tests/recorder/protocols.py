"""The four model APIs, each reduced to: what was asked, how far the run has come, and how to answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from recorder.script import Call, Say

Event = tuple[str | None, object]
TOKENS_IN, TOKENS_OUT = 100, 10


@dataclass(frozen=True)
class Request:
    path: str
    body: dict
    prompt: str
    """All that was said in the user's role, which includes the context that an agent injects."""
    results: int
    """The tool results so far, which is also the number of the next step."""
    offers_tools: bool


@dataclass(frozen=True)
class Answer:
    whole: dict
    events: list[Event]


@dataclass(frozen=True)
class Protocol:
    history: Callable[[dict], list[dict]]
    count_results: Callable[[dict], int]
    answer: Callable[[Call | Say, str, str], Answer]

    def read(self, path: str, body: dict) -> Request:
        history = self.history(body)
        said = [part.get("text", "") for item in history if item.get("role") == "user" for part in _parts(item)]
        # Codex sends its newer models their tools as an item of the history.
        offers_tools = any(holder.get("tools") for holder in (body, *history))
        return Request(path, body, "\n".join(said), sum(map(self.count_results, history)), offers_tools)


def _parts(message: dict) -> list[dict]:
    content = message.get("content") or message.get("parts") or []
    return [{"text": content}] if isinstance(content, str) else content


def _named(*events: dict) -> list[Event]:
    return [(event["type"], event) for event in events]


def _chat(reply: Call | Say, serial: str, model: str) -> Answer:
    if isinstance(reply, Say):
        message = delta = {"role": "assistant", "content": reply.text}
        finish = "stop"
    else:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"id": f"call_{serial}", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        delta = message | {"tool_calls": [call | {"index": 0}]}
        finish = "tool_calls"
    head = {"id": f"chatcmpl-{serial}", "created": 0, "model": model}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    chunks = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": usage},
    ]
    return Answer(
        head | {"object": "chat.completion", "choices": [choice], "usage": usage},
        [*((None, head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks), (None, "[DONE]")],
    )


def _responses(reply: Call | Say, serial: str, model: str) -> Answer:
    item = {"id": f"item_{serial}", "status": "completed"}
    place = {"item_id": item["id"], "output_index": 0}
    if isinstance(reply, Say):
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        item |= {"type": "message", "role": "assistant", "content": [part]}
        empty = {"content": []}
        deltas = [
            place | {"type": "response.content_part.added", "content_index": 0, "part": part | {"text": ""}},
            place | {"type": "response.output_text.delta", "content_index": 0, "delta": reply.text},
        ]
    else:
        item |= {"call_id": f"call_{serial}", "name": reply.tool}
        if isinstance(reply.arguments, str):
            kind, key, text = "custom_tool_call", "input", reply.arguments
        else:
            kind, key, text = "function_call", "arguments", json.dumps(reply.arguments)
        item |= {"type": kind, key: text}
        empty = {key: ""}
        deltas = [place | {"type": f"response.{kind}_{key}.delta", "delta": text}]
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    head = {"id": f"resp_{serial}", "object": "response", "created_at": 0, "model": model}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    events = _named(
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item | empty | {"status": "in_progress"}},
        *deltas,
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    )
    return Answer(whole, events)


def _messages(reply: Call | Say, serial: str, model: str) -> Answer:
    if isinstance(reply, Say):
        block = {"type": "text", "text": reply.text}
        empty, delta, stop = {"text": ""}, {"type": "text_delta", "text": reply.text}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": reply.tool, "input": reply.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        empty, stop = {"input": {}}, "tool_use"
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    head = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    ending = {"stop_reason": stop, "stop_sequence": None}
    events = _named(
        {"type": "message_start", "message": head | {"content": [], "stop_reason": None, "stop_sequence": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    )
    return Answer(head | ending | {"content": [block]}, events)


def _gemini(reply: Call | Say, serial: str, model: str) -> Answer:
    if isinstance(reply, Say):
        part = {"text": reply.text}
    else:
        part = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    whole = {
        "responseId": serial,
        "modelVersion": model,
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": TOKENS_IN,
            "candidatesTokenCount": TOKENS_OUT,
            "totalTokenCount": TOKENS_IN + TOKENS_OUT,
        },
    }
    return Answer(whole, [(None, whole)])


def _responses_input(body: dict) -> list[dict]:
    given = body["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


_BY_PATH_ENDING = {
    "/chat/completions": Protocol(lambda body: body["messages"], lambda item: item["role"] == "tool", _chat),
    "/responses": Protocol(_responses_input, lambda item: item.get("type", "").endswith("_call_output"), _responses),
    "/messages": Protocol(
        lambda body: body["messages"],
        lambda item: sum(part.get("type") == "tool_result" for part in _parts(item)),
        _messages,
    ),
    "generatecontent": Protocol(
        lambda body: body["contents"], lambda item: sum("functionResponse" in part for part in _parts(item)), _gemini
    ),
}


def protocol_for(path: str) -> Protocol | None:
    return next((protocol for ending, protocol in _BY_PATH_ENDING.items() if path.lower().endswith(ending)), None)
