"""A model on loopback that plays a script. It tests plumbing, never accuracy."""

import itertools
import json
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from recorder.protocols import Request, protocol_for
from recorder.script import Call, Say, Script, Toolbox

Chooser = Callable[[Request], Script]
DONE = Say("Done.")


def by_prompt(scripts: Mapping[str, Script]) -> Chooser:
    """Play the first script whose key occurs in the prompt; with no match, only say "Done."."""
    return lambda request: next((script for key, script in scripts.items() if key in request.prompt), ())


class ScriptedModel(ThreadingHTTPServer):
    """Use as `with ScriptedModel(script, toolbox) as model`, and point the agent at `model.url`.

    The next step is worked out from each request's own history, so runs may be parallel, repeated or retried.
    With a workspace, written paths are made absolute, which some agents demand.
    """

    def __init__(self, script: Script | Chooser, toolbox: Toolbox, workspace: Path | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.serials = itertools.count(1)
        self._choose = script if callable(script) else lambda _: script
        self._toolbox = toolbox
        self._workspace = workspace

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, request: Request) -> Call | Say:
        self.requests.append(request)
        script = self._choose(request)
        # A request that offers no tools is housekeeping, such as naming the session.
        if not request.offers_tools or request.results >= len(script):
            return DONE
        return self._toolbox.spell(script[request.results], self._workspace)


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self):
        path = urlsplit(self.path).path
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        protocol = protocol_for(path)
        if protocol is None:
            self.send_error(404, "Not a model API that the scripted model speaks")
            return
        body = json.loads(sent)
        reply = self.server.reply(protocol.read(path, body))
        answer = protocol.answer(reply, f"{next(self.server.serials):04}", body.get("model", "scripted"))
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            self._send("text/event-stream", "".join(_frame(*event) for event in answer.events))
        else:
            self._send("application/json", json.dumps(answer.whole))

    def _send(self, content_type: str, text: str):
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _frame(name: str | None, data: object) -> str:
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
