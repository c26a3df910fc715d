"""Stoa behind PgBouncer, with the settings that docs/deployment.md gives."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.model import start_model
from support.pgbouncer import pgbouncer_version, start_pooled_postgres
from support.processes import run, wait_until
from support.up import Up, assert_whole, start_stoa

RUNS = 20
MODES: dict[str, dict[str, str | int]] = {
    "session": {"default_pool_size": 50},
    "transaction": {"default_pool_size": 5, "max_prepared_statements": 500},
}


def stoa_command(*arguments: str | Path, **settings: str) -> str:
    return run(os.environ["STOA_TEST_BINARY"], *arguments, env={"PATH": os.environ["PATH"], **settings})


@pytest.mark.parametrize("mode", MODES)
def test_stoa_works_behind_pgbouncer(mode: str, folder: Path) -> None:
    if mode == "transaction" and pgbouncer_version() < [1, 21]:
        pytest.skip("transaction mode needs PgBouncer 1.21 or later on PATH")
    # `pg_dump` and `pg_restore` change their connection's settings, so they need one of their own.
    upkeep = "_upkeep" if mode == "transaction" else ""
    with ExitStack() as stack, ThreadPoolExecutor(RUNS) as pool:
        settings = {"pool_mode": mode, "ignore_startup_parameters": "extra_float_digits", **MODES[mode]}
        url = start_pooled_postgres(folder / mode, stack, **settings)
        # At once and on an empty database, as processes do at a first start.
        list(pool.map(lambda _: stoa_command("migrate", STOA_DATABASE_URL=url), range(4)))

        stoa = Up(folder / f"{mode}-api", stack, start_model(stack), "--no-worker", STOA_DATABASE_URL=url)
        client, joining = stoa.client, stoa.joining_settings()
        start_stoa([os.environ["STOA_TEST_BINARY"], "worker"], folder / f"{mode}-worker.log", stack, joining)
        turns = list(pool.map(lambda number: client.converse(f"run{number}", 0.2), range(RUNS)))
        for turn in turns:
            assert_whole(client, turn)

        every_second = {"name": "Often", "prompt": "fired 0", "schedule": "* * * * * *", "repeat": 1}
        firings = f"/schedules/{client.call('POST', '/schedules', json=every_second).json()['id']}/runs"
        wait_until(
            lambda: [it["status"] for it in client.call("GET", firings).json()["items"]] == ["succeeded"],
            "the schedule has run",
        )

        backup = folder / f"{mode}.tar.gz"
        stoa_command("backup", backup, **joining | {"STOA_DATABASE_URL": url + upkeep})
        # None of those settings has reached a connection that runs use.
        for turn in pool.map(lambda number: client.converse(f"later{number}", 0), range(RUNS)):
            assert_whole(client, turn)

        url = start_pooled_postgres(folder / f"{mode}-empty", stack, **settings)
        empty = {"STOA_DATABASE_URL": url, "STOA_SECRET_KEY": joining["STOA_SECRET_KEY"]}
        empty |= {"STOA_DATA_DIR": str(folder / f"{mode}-volume")}
        stoa_command("restore", backup, **empty | {"STOA_DATABASE_URL": url + upkeep})
        restored = Up(folder / f"{mode}-restored", stack, start_model(stack), binary=None, **empty)
        assert_whole(restored.client, turns[0])
