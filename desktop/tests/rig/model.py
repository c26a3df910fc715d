"""A Chat Completions server that gives the replies that a test has set for a message."""

import json
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from http.server import ThreadingHTTPServer

from support import model


@dataclass
class Reply:
    text: str = ""
    command: str | None = None


class Model:
    def __init__(self, stack: ExitStack) -> None:
        scripts: dict[str, list[Reply]] = {}

        class Handler(model.Handler):
            def do_POST(self) -> None:
                messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
                asked = next(str(it["content"]) for it in messages if it["role"] == "user")
                step = sum(it["role"] == "assistant" for it in messages)
                reply = next(replies for words, replies in scripts.items() if words in asked)[step]
                self._begin("text/event-stream")
                self._send({"content": reply.text})
                if reply.command:
                    function = {"name": "terminal", "arguments": json.dumps({"command": reply.command})}
                    self._send({"tool_calls": [{"index": 0, "id": f"call{step}", "function": function}]})
                self._send({}, "tool_calls" if reply.command else "stop")
                self.wfile.write(b"data: [DONE]\n\n")

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        self.url, self._scripts = f"http://127.0.0.1:{server.server_port}/v1", scripts

    def on(self, message: str, *replies: Reply) -> str:
        self._scripts[message] = list(replies)
        return message
