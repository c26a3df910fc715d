"""A Postgres behind PgBouncer."""

import re
import secrets
from contextlib import ExitStack
from pathlib import Path

from support.processes import Process, free_port, own_folder, run, unprivileged
from support.stores import start_postgres


def pgbouncer_version() -> list[int]:
    return [int(it) for it in re.findall(r"\d+", run("pgbouncer", "--version"))[:2]]


def start_pooled_postgres(home: Path, stack: ExitStack, **settings: str | int) -> str:
    """Returns the URL of PgBouncer. With `_upkeep` after it, that is the same database in session mode."""
    password, port = secrets.token_hex(), free_port()
    postgres = start_postgres(own_folder(home) / "postgres", stack, password)
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"auth_type": "scram-sha-256", "auth_file": "users"}
    server = f"host=127.0.0.1 port={postgres} dbname=stoa"
    lines = ["[databases]", f"stoa = {server}", f"stoa_upkeep = {server} pool_mode=session", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    (home / "pgbouncer.ini").write_text("\n".join([*lines, ""]))
    (home / "users").write_text(f'"stoa" "{password}"\n')
    pooler = Process(["pgbouncer", "pgbouncer.ini"], home / "log", cwd=home, **unprivileged())
    stack.callback(pooler.close)
    pooler.wait_for_line("process up")
    return f"postgres://stoa:{password}@127.0.0.1:{port}/stoa"
