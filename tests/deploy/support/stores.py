"""A Postgres and a Redis that accept only TLS, under a private authority."""

import secrets
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import trustme

from support.processes import PATIENCE, Process, free_port, hand_over, own_folder, run, unprivileged


def postgres_program(name: str) -> Path:
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return debians[-1] if debians else Path(shutil.which(name) or name)


def start_postgres(home: Path, stack: ExitStack, password: str, *arguments: str, host: str = "host") -> int:
    """Has the user and the database `stoa`, as the official image makes them. Returns its port."""
    port, data, user = free_port(), own_folder(home) / "data", {"cwd": home, **unprivileged()}
    (home / "password").write_text(password)
    run(
        postgres_program("initdb"),
        "--username=stoa",
        "--pwfile=password",
        "--encoding=UTF8",
        "--no-sync",
        data,
        **user,
    )
    run(
        postgres_program("postgres"),
        "--single",
        "-D",
        data,
        "postgres",
        stdin="create database stoa\n",
        **user,
    )
    (data / "pg_hba.conf").write_text(f"{host} all all 127.0.0.1/32 scram-sha-256\n")
    place = ["-D", str(data), "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    server = Process([postgres_program("postgres"), *place, *arguments], home / "log", **user)
    # Killed outright, it would leave its shared memory behind.
    stack.callback(server.child.wait, PATIENCE)
    stack.callback(server.child.send_signal, signal.SIGQUIT)
    server.wait_for_line("ready to accept connections")
    return port


class TlsStores:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        authority, password, key = trustme.CA(), secrets.token_hex(), folder / "stores.pem"
        self.authority = authority.cert_pem.bytes().decode()
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key)
        hand_over(key).chmod(0o600)

        tls = ["--ssl=on", f"--ssl_cert_file={key}", f"--ssl_key_file={key}"]
        port = start_postgres(folder / "tls-postgres", stack, password, *tls, host="hostssl")
        self.postgres = f"postgres://stoa:{password}@127.0.0.1:{port}/stoa?sslmode=verify-full&sslrootcert=/etc/stoa/ca.crt"

        port = free_port()
        settings = {"bind": "127.0.0.1", "port": 0, "requirepass": password, "save": "", "tls-port": port}
        settings |= {"tls-cert-file": key, "tls-key-file": key, "tls-auth-clients": "no"}
        arguments = [part for name, value in settings.items() for part in (f"--{name}", str(value))]
        server = Process(["redis-server", *arguments], folder / "tls-redis.log", cwd=folder)
        stack.callback(server.close)
        server.wait_for_line("Ready to accept connections")
        self.redis = f"rediss://:{password}@127.0.0.1:{port}"
