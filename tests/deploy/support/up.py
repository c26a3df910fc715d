"""A `stoa up` on loopback."""

import os
import secrets
from contextlib import ExitStack
from pathlib import Path

from support.client import Client, Turn
from support.model import STEPS, words
from support.processes import PATIENCE, Process, free_port, status_of

EMAIL, PASSWORD = "ada@example.com", secrets.token_hex()


def start_stoa(command: list[str | Path], log: Path, stack: ExitStack, settings: dict[str, str]) -> Process:
    """It gets no setting but those given, and is asked to stop, so that its stores do too."""
    process = Process(command, log, cwd=log.parent, env={"PATH": os.environ["PATH"], **settings})
    stack.callback(process.close)
    stack.callback(process.child.wait, PATIENCE)
    stack.callback(process.child.terminate)
    return process


class Up:
    def __init__(
        self,
        home: Path,
        stack: ExitStack,
        model: str,
        *arguments: str,
        binary: Path | None = None,
        **more: str,
    ) -> None:
        home.mkdir()
        home.chmod(0o711)
        listen = f"127.0.0.1:{free_port()}"
        self.url, self.password, self.data = f"http://{listen}", PASSWORD, home / "data"
        settings = {
            "STOA_DATA_DIR": str(self.data),
            "STOA_LISTEN": listen,
            "STOA_ADMIN_EMAIL": EMAIL,
            "STOA_ADMIN_PASSWORD": self.password,
            "STOA_MODEL_URL": model,
            "STOA_MODEL": "large",
            "STOA_AUTO_TITLES": "false",
            "STOA_SHUTDOWN_GRACE_SECONDS": "2",
        }
        command: list[str | Path] = [binary or os.environ["STOA_TEST_BINARY"], "up", *arguments]
        self.process = start_stoa(command, home / "log", stack, settings | more)
        self.process.wait_until(lambda: status_of(f"{self.url}/readyz") == 200, "it is ready")
        self.client = Client(self.url, EMAIL, self.password)

    def joining_settings(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in (self.data / "stoa.env").read_text().splitlines())


def assert_whole(client: Client, turn: Turn) -> None:
    """The scripted model's run succeeded, with all of its words, and each command ran once."""
    assert turn.status == "succeeded"
    assert turn.replies == ["".join(words(turn.name, step)) for step in range(STEPS)]
    assert client.file(turn.session, turn.name) == b"call0\ncall1\n"
