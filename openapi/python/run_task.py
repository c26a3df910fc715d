"""Signs in, starts a task, follows it and downloads a file: run_task.py TEXT FILE"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from httpx_sse import connect_sse
from stoa_client import AuthenticatedClient, Client
from stoa_client.api.auth import login
from stoa_client.api.tasks import create_task
from stoa_client.api.workspaces import read_file
from stoa_client.models import (
    Credentials,
    DoneEvent,
    ErrorEvent,
    NewTask,
    Problem,
    RunStatus,
    TextDeltaEvent,
    ToolStartedEvent,
)

T = TypeVar("T")
Event = TextDeltaEvent | ToolStartedEvent | ErrorEvent | DoneEvent


def expect(answer: T | Problem | None) -> T:
    if isinstance(answer, Problem):
        sys.exit(f"{answer.code}: {answer.detail}")
    assert answer is not None
    return answer


def follow(client: AuthenticatedClient, run_id: UUID) -> Iterator[Event]:
    """The generated `stream_run` would wait for the whole answer, so this reads the stream itself."""
    headers: dict[str, str] = {}
    # A server that is stopping ends the stream, and any other goes on from the last id.
    while True:
        path = f"/api/v1/runs/{run_id}/events"
        with connect_sse(client.get_httpx_client(), "GET", path, headers=headers) as stream:
            stream.response.raise_for_status()
            for event in stream.iter_sse():
                headers["Last-Event-ID"] = event.id
                data = json.loads(event.data or "{}")
                match data:
                    case {"type": "text_delta"}:
                        yield TextDeltaEvent.from_dict(data)
                    case {"type": "tool_progress", "phase": "started"}:
                        yield ToolStartedEvent.from_dict(data)
                    case {"type": "error"}:
                        yield ErrorEvent.from_dict(data)
                    case {"type": "done"}:
                        yield DoneEvent.from_dict(data)
                        return


def main(text: str, file: str) -> None:
    url = os.environ["STOA_URL"]
    credentials = Credentials(email=os.environ["STOA_EMAIL"], password=os.environ["STOA_PASSWORD"])
    token = expect(login.sync(client=Client(url), body=credentials)).access_token
    assert isinstance(token, str)
    client = AuthenticatedClient(url, token)

    task = expect(create_task.sync(client=client, body=NewTask(text=text)))
    assert task.run_id and task.workspace_id
    for event in follow(client, task.run_id):
        match event:
            case TextDeltaEvent():
                print(event.text, end="", flush=True)
            case ToolStartedEvent():
                print(f"\n[{event.name}]")
            case ErrorEvent():
                print(event.message, file=sys.stderr)
            case DoneEvent() if event.status != RunStatus.SUCCEEDED:
                sys.exit(f"The run ended as {event.status}.")

    content = expect(read_file.sync(task.workspace_id, client=client, path=file))
    Path(Path(file).name).write_bytes(content.payload.read())
    print(f"\nSaved {file}")


if __name__ == "__main__":
    main(*sys.argv[1:])
