"""A person's client. It repeats no request, but for resuming a stream that the server has ended."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

import httpx

from support.chart import Json
from support.processes import HTTP, PATIENCE


@dataclass
class Turn:
    """What was seen of one run."""

    name: str
    session: Json
    status: str | None = None
    # Each reply as its deltas or a snapshot spelt it out, and not as its `message` event has it.
    replies: list[str] = field(default_factory=list)
    unfinished: str = ""
    resets: list[str] = field(default_factory=list)
    finished_calls: set[str] = field(default_factory=set)
    connections: int = 0
    snapshots: int = 0

    def see(self, event: Json) -> None:
        match event["type"]:
            case "text_delta":
                self.unfinished += event["text"]
            case "message" if event["message"]["role"] == "assistant":
                self.replies.append(self.unfinished)
                self.unfinished = ""
            case "tool_progress" if event.get("outcome") == "succeeded":
                self.finished_calls.add(event["tool_call_id"])
            case "step_reset":
                self.resets.append(event["reason"])
                self.unfinished = ""
            case "done":
                self.status = event["status"]
            case "snapshot":
                self.snapshots += 1
                self.replies = [it["text"] for it in event["messages"] if it["role"] == "assistant"]
                self.unfinished = event["partial"]


class Client:
    def __init__(self, url: str, email: str, password: str) -> None:
        self._url = f"{url}/api/v1"
        answer = HTTP.post(f"{self._url}/auth/login", json={"email": email, "password": password})
        self._headers = {"authorization": f"Bearer {answer.raise_for_status().json()['access_token']}"}

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        answer = HTTP.request(method, f"{self._url}{path}", headers=self._headers, **options)
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer

    def file(self, session: Json, path: str, method: str = "GET", content: bytes | None = None) -> bytes:
        route = f"/workspaces/{session['workspace_id']}/content"
        return self.call(method, route, params={"path": path}, content=content).content

    def replies(self, session: Json) -> list[str]:
        messages = self.call("GET", f"/sessions/{session['id']}/messages").json()["items"]
        return [it["text"] for it in messages if it["role"] == "assistant"]

    def converse(self, name: str, seconds: float) -> Turn:
        turn = Turn(name, self.call("POST", "/sessions", json={"title": name}).json())
        sent = self.call(
            "POST", f"/sessions/{turn.session['id']}/messages", json={"text": f"{name} {seconds}"}
        )
        url, headers = f"{self._url}/runs/{sent.json()['run_id']}/events", dict(self._headers)
        deadline = time.monotonic() + PATIENCE
        while turn.status is None:
            turn.connections += 1
            with HTTP.stream("GET", url, headers=headers) as stream:
                for line in stream.raise_for_status().iter_lines():
                    assert time.monotonic() < deadline, f"{name} does not end"
                    key, _, value = line.partition(": ")
                    if key == "id":
                        headers["last-event-id"] = value
                    elif key == "data":
                        turn.see(json.loads(value))
        return turn
