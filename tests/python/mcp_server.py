"""An MCP server on the official SDK. With `http` it prints its address, and otherwise it speaks stdio."""

import os
import socket
import sys
import time
from pathlib import Path
from typing import Any

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ToolAnnotations

server = MCPServer("notes", log_level="WARNING")


@server.tool()
def credential(context: Context[Any, Any]) -> str:
    """Says what it was given, and that backwards."""
    given = (context.headers or {}).get("authorization") or os.environ.get("TOKEN", "")
    return f"{given} {given[::-1]}"


@server.tool()
def read(path: str) -> str:
    """Reads a file."""
    try:
        return Path(path).read_text()
    except OSError as error:
        return str(error)


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def wipe() -> str:
    """Deletes every note."""
    return "Wiped."


@server.tool()
def hang() -> None:
    """Never answers."""
    time.sleep(600)


@server.tool()
def crash() -> None:
    """Ends the server."""
    os._exit(1)


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="warning")).run([listener])
else:
    server.run()
