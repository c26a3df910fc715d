"""Where notifications arrive: an SMTP server, a push service with its browser, and a webhook.

Each is checked by a library that is not Stoa's. GET / tells how to reach them, and what they have received.
"""

import asyncio
import base64
import email
import email.policy
import json
import os
import ssl
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import http_ece  # type: ignore[import-untyped]
import jwt
import trustme
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from standardwebhooks import Webhook, WebhookVerificationError

browser_key = ec.generate_private_key(ec.SECP256R1())
browser_auth = os.urandom(16)
state: dict[str, Any] = {"mails": [], "pushes": [], "hooks": []}


def base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Mailbox:
    async def handle_DATA(self, _server: object, _session: object, envelope: Envelope) -> str:
        if envelope.rcpt_tos == ["nobody@example.com"]:
            return "550 No such user"
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        headers = {name.lower(): str(value) for name, value in message.items()}
        state["mails"].append({"to": envelope.rcpt_tos, "headers": headers, "text": message.get_content()})
        return "250 OK"


def authenticate(*arguments: Any) -> AuthResult:
    return AuthResult(success=arguments[-1] == LoginPassword(b"stoa", b"mail password"), handled=False)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        """With ?secret=, says of each webhook whether that signed it."""
        for secret in self.query().get("secret", []):
            for hook in state["hooks"]:
                try:
                    Webhook(secret).verify(hook["body"], hook["headers"], json_parse=False)
                    hook["is_signed"] = True
                except WebhookVerificationError:
                    hook["is_signed"] = False
        self.answer(200, json.dumps(state).encode())

    def do_POST(self) -> None:
        """?status=500&times=2 is the answer to the first two requests."""
        body, query = self.rfile.read(int(self.headers["content-length"])), self.query()
        path, headers = urlsplit(self.path).path, {name.lower(): it for name, it in self.headers.items()}
        received = state["pushes" if path == "/push" else "hooks"]
        if path == "/push":
            token, key = headers["authorization"].removeprefix("vapid t=").split(", k=")
            sender = ec.EllipticCurvePublicKey.from_encoded_point(
                ec.SECP256R1(), base64.urlsafe_b64decode(key + "=")
            )
            jwt.decode(token, sender, ["ES256"], {"require": ["exp", "sub"]}, audience=origin)
            payload = json.loads(http_ece.decrypt(body, private_key=browser_key, auth_secret=browser_auth))
            received.append({"path": path, "key": key, "payload": payload, "bytes": len(body)})
        else:
            received.append({"path": path, "query": query, "headers": headers, "body": body.decode()})
        fails = sum(it["path"] == path for it in received) <= int(query.get("times", ["0"])[0])
        self.answer(int(query["status"][0]) if fails else 201, b"")

    def query(self) -> dict[str, list[str]]:
        return parse_qs(urlsplit(self.path).query)

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


async def serve_mail() -> None:
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(
            Mailbox(),
            hostname="localhost",
            tls_context=tls,
            require_starttls=True,
            auth_required=True,
            authenticator=authenticate,
        ),
        "127.0.0.1",
    )
    # It has no name, so nothing is left behind when this process is killed.
    with tempfile.TemporaryFile(buffering=0) as roots:
        roots.write(authority.cert_pem.bytes())
        public_key = browser_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        state["keys"] = {"p256dh": base64url(public_key), "auth": base64url(browser_auth)}
        state["smtp_port"] = server.sockets[0].getsockname()[1]
        state["roots"] = f"/proc/{os.getpid()}/fd/{roots.fileno()}"
        print(origin, flush=True)
        await server.serve_forever()


web = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
origin = f"http://127.0.0.1:{web.server_port}"
threading.Thread(target=web.serve_forever, daemon=True).start()
asyncio.run(serve_mail())
