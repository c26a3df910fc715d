"""Rewrites generated bodies, so that Stoa connects only to the test's peers and runs no generated command."""

import re
import zlib

from support.chart import Json

# A request's field with such a name must be in `Confinement.fields`, which a test checks against the spec.
ADDRESS_LIKE = re.compile(r"(^|_)(url|uri|host|port|endpoint|issuer|address|server|proxy|command)s?($|_)")
# Objects that have such fields in them.
HOLDERS = {"transport", "settings", "model", "mcp_server"}
# Neither list has anything that runs a program or opens an address.
TOOLS = ["read_file", "search_files", "todo", "no_such_tool"]
COMMANDS = ["/help", "/new", "/title", "/usage", "/model", "/profile", "/tools", "/goal", "/stop", "/nothing"]


def pick(choices: list[str], seed: object) -> str:
    return choices[zlib.crc32(ascii(seed).encode()) % len(choices)]


class Confinement:
    def __init__(self, peer: str, mail_port: int) -> None:
        self.fields: Json = {
            "url": peer,
            "base_url": peer,
            "skill_registry_url": peer,
            "endpoint": peer,
            "issuer": peer,
            "host": "127.0.0.1",
            "port": mail_port,
            "allowed_hosts": ["127.0.0.1"],
            "command": "true",
            "image_url": {"url": "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="},
            # It would end signing in with a password.
            "passwords_off": False,
        }

    def body(self, operation: str, body: object) -> object:
        if isinstance(body, bytes):
            # Meant as broken JSON. This is sure to be.
            return b"{"
        body = self._object(body)
        if isinstance(body, dict):
            if isinstance(body.get("text"), str):
                # A slash could begin a command that calls a tool, in a chain or in an edited message.
                body["text"] = body["text"].replace("/", "")
            if operation == "set_web_search":
                # Without one, an engine's public address is used.
                body["url"] = self.fields["url"]
            elif operation == "call_tool" and isinstance(body.get("name"), str):
                body["name"] = pick(TOOLS, body)
            elif operation == "run_command" and isinstance(body.get("text"), str):
                body["text"] = f"{pick(COMMANDS, body)} {body['text']}"
        return body

    def _object(self, value: object) -> object:
        """A parser may take a list for an object's fields in their order, which have no names to go by."""
        return [] if isinstance(value, list) else self._any(value)

    def _any(self, value: object) -> object:
        if isinstance(value, list):
            return [self._any(it) for it in value]
        if isinstance(value, dict):
            return {name: self._field(name, it) for name, it in value.items()}
        return value

    def _field(self, name: str, value: object) -> object:
        if name in self.fields and value is not None:
            return self.fields[name]
        return self._object(value) if name in HOLDERS else self._any(value)
