"""Everything that a fuzzed Stoa may connect to."""

import hashlib
import io
import json
import threading
from contextlib import ExitStack, suppress
from socketserver import BaseRequestHandler
from zipfile import ZipFile

from support.model import Handler, Server
from support.processes import free_port

SKILL = b"---\nname: listed\ndescription: A skill.\n---\nDo it.\n"
# One answer that serves for each of a registry's routes.
LISTING = {
    "items": [{"slug": "listed"}],
    "owner": {"handle": "acme"},
    "latestVersion": {"version": "1"},
    "version": {"files": [{"path": "SKILL.md", "sha256": hashlib.sha256(SKILL).hexdigest()}]},
    "security": "clean",
}


def zip_of(path: str, content: bytes) -> bytes:
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(path, content)
    return packed.getvalue()


class Peer(Handler):
    """A model that never calls a tool. Also an identity provider, a registry, and a receiver of anything."""

    def do_GET(self) -> None:
        if self.path.startswith("/api/v1/download"):
            self._begin("application/zip")
            self.wfile.write(zip_of("SKILL.md", SKILL))
            return
        url = f"http://{self.headers['host']}"
        identity = {
            "issuer": url,
            "authorization_endpoint": f"{url}/authorize",
            "token_endpoint": f"{url}/token",
            "jwks_uri": f"{url}/keys",
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
        }
        self._begin("application/json")
        self.wfile.write(json.dumps({"data": [{"id": "large"}], "keys": [], **identity, **LISTING}).encode())

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        with suppress(ConnectionError):
            self._begin("text/event-stream")
            self._send({"content": "Done."})
            self._send({}, "stop", usage={"prompt_tokens": 9, "completion_tokens": 1})
            self.wfile.write(b"data: [DONE]\n\n")


class ClosedMailbox(BaseRequestHandler):
    def handle(self) -> None:
        self.request.sendall(b"554 No mail is taken here\r\n")


def start_peers(stack: ExitStack) -> tuple[str, int]:
    """Returns the address of the one that speaks HTTP, and the mail server's port."""
    web, mail = free_port(), free_port()
    for server in Server(("127.0.0.1", web), Peer), Server(("127.0.0.1", mail), ClosedMailbox):
        stack.enter_context(server)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
    return f"http://127.0.0.1:{web}", mail
