"""Single sign-on, for which the window leaves the server."""

import json
import shutil
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.desk import Desk
from rig.page import Page
from support.processes import HTTP, ROOT, wait_until
from support.up import EMAIL, Up


class WaitingProvider(BaseHTTPRequestHandler):
    """Shows a page and signs nobody in. Its metadata doubles as its set of keys."""

    def do_GET(self) -> None:
        issuer = f"http://{self.headers['host']}"
        metadata = {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/keys",
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "keys": [],
        }
        is_page = self.path.startswith("/authorize")
        self.send_response(200)
        self.send_header("content-type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write(b"<title>Stoa</title><p>Who are you?" if is_page else json.dumps(metadata).encode())


def begin_sign_in(issuer: str, desk: Desk, stoa: Up, stack: ExitStack) -> Page:
    settings = {"issuer": issuer, "client_id": "stoa", "label": "Acme ID", "allowed_domains": ["example.com"]}
    stoa.client.call("PUT", "/team/sso", json={"settings": settings, "client_secret": "the-client-secret"})
    stack.callback(stoa.client.call, "DELETE", "/team/sso")
    desk.remember(stoa.url)
    page = Page(desk)
    page.arrive_at("^Sign in")
    page.click("Sign in with Acme ID")
    return page


def test_it_ends_signed_in_without_the_browser(desk: Desk, stoa: Up, stack: ExitStack) -> None:
    script = ROOT / "tests/node/identity-provider.mjs"
    provider = desk.start(shutil.which("node") or "node", str(script), f"{stoa.url}/api/v1/auth/sso/callback")
    provider.wait_for_line("http://127.0.0.1:")
    issuer = next(it for it in provider.log.read_text().split() if it.startswith("http://127.0.0.1:"))
    HTTP.post(f"{issuer}/next", json={"sub": "ada", "email": EMAIL, "email_verified": True})

    page = begin_sign_in(issuer, desk, stoa, stack)
    page.arrive_at("^Inbox")
    page.field("Message")
    assert desk.browsed() == []

    page.evaluate("location.assign(arguments[0])", f"{issuer}/later")
    wait_until(lambda: desk.browsed() == [f"{issuer}/later"], "the provider is an outside site again")


def test_the_providers_page_is_named_and_has_no_commands(desk: Desk, stoa: Up, stack: ExitStack) -> None:
    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), WaitingProvider))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    host = f"127.0.0.1:{server.server_port}"

    page = begin_sign_in(f"http://{host}", desk, stoa, stack)
    page.arrive_at(f"^Signing in at {host}$")
    page.text("Who are you?")
    for command in ("set_count", "notify", "connect"):
        assert "not allowed" in page.invoke(command, count=3, title="Hi", text="", path="", address=stoa.url)

    desk.press("ctrl+1")
    page.arrive_at("^Sign in")
    page.field("Email")
