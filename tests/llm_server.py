"""A scripted model on loopback that speaks each provider's protocol. It tests plumbing, never accuracy."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = {
    "anthropic": "anthropic:claude-sonnet-5-5",
    "openai": "openai:gpt-6.1-sol",
    "google": "google:gemini-3.8-flash",
    "bedrock": "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "ollama": "ollama:made-up",
}
_ENDINGS = {
    "anthropic": {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"},
    "openai": {"stop": "stop", "length": "length", "refusal": "content_filter"},
    "google": {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"},
    "bedrock": {"stop": "end_turn", "length": "max_tokens", "refusal": "content_filtered"},
}
_ERRORS = {
    400: ("invalid_request_error", "INVALID_ARGUMENT", "ValidationException"),
    401: ("authentication_error", "UNAUTHENTICATED", "UnrecognizedClientException"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED", "ThrottlingException"),
    500: ("api_error", "INTERNAL", "InternalServerException"),
}


@dataclass
class Reply:
    text: str = ""
    ending: str = "stop"
    status: int = 200
    retry_after: int | None = None
    fault: str = ""
    """`hang`, `drop` (half the body, then the connection closes) or `garbage`."""
    input_tokens: int | None = None
    delay: float = 0


@dataclass
class Received:
    body: str
    headers: dict
    time: float


class Server(ThreadingHTTPServer):
    """`script` is given each request's body as text, and returns a `Reply`."""

    daemon_threads = True

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.received = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that gave up are expected."""

    def environment(self):
        """Points every provider's real client here, with dummy keys."""
        return {
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"), "vendor-key"),
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "dummy"),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), self.url),
            **dict.fromkeys(("OPENAI_BASE_URL", "OLLAMA_BASE_URL"), f"{self.url}/v1"),
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received.append(Received(body, {k.lower(): v for k, v in self.headers.items()}, time.monotonic()))
        reply = self.server.script(body)
        self.server.closing.wait(30 if reply.fault == "hang" else reply.delay)
        paths = {"/messages": "anthropic", ":generateContent": "google", "/converse": "bedrock"}
        protocol = next((name for path, name in paths.items() if path in self.path), "openai")
        tokens = len(body) // 4 if reply.input_tokens is None else reply.input_tokens
        payload = _success(protocol, reply, tokens) if reply.status == 200 else _error(reply.status)
        data = b"<html>Oops</html>" if reply.fault == "garbage" else json.dumps(payload).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if reply.status != 200:
            self.send_header("x-amzn-ErrorType", _ERRORS[reply.status][2])
        if reply.retry_after is not None:
            self.send_header("Retry-After", str(reply.retry_after))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if reply.fault == "drop" else data)

    def log_message(self, *_):
        pass


def _error(status):
    kind, name, _ = _ERRORS[status]
    error = {"type": kind, "code": status, "status": name, "message": "scripted"}
    return {"type": "error", "error": error, "message": "scripted"}


def _success(protocol, reply, tokens):
    ending, text = _ENDINGS[protocol][reply.ending], reply.text
    if protocol == "anthropic":
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
        usage = {"input_tokens": tokens, "output_tokens": 10}
        return message | {"content": [{"type": "text", "text": text}], "stop_reason": ending, "usage": usage}
    if protocol == "google":
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": ending}
        usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini-2.5-pro"}
    if protocol == "bedrock":
        usage = {"inputTokens": tokens, "outputTokens": 10, "totalTokens": tokens + 10}
        output = {"message": {"role": "assistant", "content": [{"text": text}]}}
        return {"output": output, "stopReason": ending, "usage": usage, "metrics": {"latencyMs": 1}}
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": ending}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    return {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-5",
        "choices": [choice],
        "usage": usage,
    }
