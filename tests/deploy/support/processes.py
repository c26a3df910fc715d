"""Running programs, and waiting for them."""

import os
import pwd
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

ROOT = Path(__file__).resolve().parents[3]
PATIENCE = 90.0
# Each request has a connection of its own, so that none is sent on one that is just being closed. A pool that
# only keeps none would still hand one from thread to thread.
HTTP = httpx.Client(timeout=PATIENCE, trust_env=False, headers={"connection": "close"})

Command = Sequence[str | Path]


class Refused(Exception):
    """A program failed. The message is what it printed."""


def run(*command: str | Path, stdin: str = "", **options: Any) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE, **options)
    if done.returncode != 0:
        raise Refused(f"{done.stdout}{done.stderr}")
    return str(done.stdout)


def wait_until(is_so: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


def status_of(url: str, client: httpx.Client = HTTP) -> int | None:
    try:
        return client.get(url).status_code
    except httpx.TransportError:
        return None


_given_ports: set[int] = set()


def free_port() -> int:
    """One below the ephemeral range, so that no outgoing connection takes it before it is used."""
    for port in range(20000 + os.getpid() % 100 * 100, 32768):
        if port not in _given_ports:
            with socket.socket() as probe:
                try:
                    probe.bind(("127.0.0.1", port))
                except OSError:
                    continue
            _given_ports.add(port)
            return port
    raise OSError("no port is free")


def unprivileged() -> dict[str, Any]:
    """Options with which a program does not run as root, which no pod does."""
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


def hand_over(path: Path) -> Path:
    """Gives a path to the user of `unprivileged`."""
    os.chown(path, unprivileged().get("user", -1), -1)
    return path


def own_folder(path: Path) -> Path:
    path.mkdir(exist_ok=True)
    return hand_over(path)


class Process:
    def __init__(self, command: Command, log: Path, **options: Any) -> None:
        self.log = log
        with log.open("w") as file:
            self.child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True, **options
            )

    def wait_until(self, is_so: Callable[[], object], what: str) -> None:
        def check() -> object:
            assert self.child.poll() is None, f"it stopped before {what}:\n{self.log.read_text()[-3000:]}"
            return is_so()

        wait_until(check, what)

    def wait_for_line(self, text: str) -> None:
        self.wait_until(lambda: text in self.log.read_text(), f"it logs {text!r}")

    def close(self) -> None:
        """Kills it and its children, with their process groups. `tini` gives its child a group of its own."""
        if self.child.poll() is None:
            pid = self.child.pid
            for leader in [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()), pid]:
                with suppress(ProcessLookupError):
                    os.killpg(leader, signal.SIGKILL)
        self.child.wait(PATIENCE)
