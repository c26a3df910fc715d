"""A model that speaks Chat Completions.

To the message "NAME SECONDS" it gives three replies of numbered words, each spread over that long. The first
two also run a command, which adds its call's id to the file NAME.
"""

import json
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from support.chart import Json
from support.processes import free_port

STEPS, WORDS = 3, 20


def words(name: str, step: int) -> list[str]:
    return [f"{name}.{step}.{number} " for number in range(WORDS)]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._begin("application/json")
        self.wfile.write(json.dumps({"data": [{"id": "large"}]}).encode())

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        asked = next(it["content"] for it in messages if it["role"] == "user")
        name, seconds = asked.split()[-2:]
        step = sum(it["role"] == "assistant" for it in messages)
        # A worker that is stopped hangs up.
        with suppress(ConnectionError):
            self._reply(name, float(seconds), step)

    def _reply(self, name: str, seconds: float, step: int) -> None:
        self._begin("text/event-stream")
        for word in words(name, step):
            self._send({"content": word})
            time.sleep(seconds / WORDS)
        is_last = step == STEPS - 1
        if not is_last:
            function = {
                "name": "terminal",
                "arguments": json.dumps({"command": f"echo call{step} >> {name}"}),
            }
            self._send(
                {"tool_calls": [{"index": 0, "id": f"call{step}", "type": "function", "function": function}]}
            )
        self._send(
            {}, "stop" if is_last else "tool_calls", usage={"prompt_tokens": 9, "completion_tokens": WORDS}
        )
        self.wfile.write(b"data: [DONE]\n\n")

    def _begin(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()

    def _send(self, delta: Json, finish: str | None = None, **more: Any) -> None:
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def start_model(stack: ExitStack) -> str:
    server = stack.enter_context(Server(("127.0.0.1", free_port()), Handler))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}/v1"
