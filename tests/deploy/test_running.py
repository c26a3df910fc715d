"""Stoa itself, started with the arguments and the environment of the rendered manifests."""

import copy
import itertools
import os
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.chart import VALUES, Json, of_kind, pods, render
from support.client import Client, Turn
from support.installation import EMAIL, Installation
from support.model import STEPS, words
from support.monitoring import QUERIES
from support.processes import HTTP, PATIENCE, Refused, free_port, run, wait_until
from support.stores import start_postgres

# Some replies end within a stopping worker's grace, and some outlast it.
GRACE_SECONDS = 2
QUICK_REPLIES, SLOW_REPLIES = [0.5] * 8, [3 + number / 4 for number in range(12)]


@pytest.fixture(scope="module")
def stoa(folder: Path, stack: ExitStack) -> Installation:
    return Installation(folder, stack, GRACE_SECONDS)


def scrape(url: str) -> str:
    return HTTP.get(url).raise_for_status().text


def load_of(stoa: Installation) -> int:
    """As KEDA reads it."""
    [trigger] = of_kind(render(VALUES["production"]), "ScaledObject")[0]["spec"]["triggers"]
    path = "/" + trigger["metadata"]["url"].split("/", 3)[3]
    return int(HTTP.get(stoa.apis[0].url("metrics", path)).json()[trigger["metadata"]["valueLocation"]])


def test_every_process_is_replaced_under_load(stoa: Installation) -> None:
    turns: list[Turn] = []
    numbers, enough = itertools.count(), threading.Event()

    def chat(seconds: float) -> None:
        while not enough.is_set():
            turns.append(stoa.client.converse(f"run{next(numbers)}", seconds))

    with ThreadPoolExecutor(len(QUICK_REPLIES + SLOW_REPLIES)) as pool:
        chats = [pool.submit(chat, seconds) for seconds in QUICK_REPLIES + SLOW_REPLIES]
        try:
            wait_until(lambda: load_of(stoa) >= len(SLOW_REPLIES), "the load is on")
            for worker, api in itertools.zip_longest(list(stoa.workers), list(stoa.apis)):
                stoa.replace_worker(worker)
                if api:
                    stoa.replace_api(api)
        finally:
            enough.set()
    for it in chats:
        it.result()

    for turn in turns:
        whole = ["".join(words(turn.name, step)) for step in range(STEPS)]
        assert turn.status == "succeeded"
        assert turn.replies == whole
        assert stoa.client.replies(turn.session) == whole
        # No command runs twice. One that the end of a grace period catches may not have run at all.
        ran = stoa.client.file(turn.session, turn.name).decode().split()
        assert len(set(ran)) == len(ran) and turn.finished_calls <= set(ran)
        assert len(ran) == STEPS - 1 or turn.resets or turn.snapshots
    resets = Counter(reason for turn in turns for reason in turn.resets)
    resumed = sum(turn.connections - 1 for turn in turns)
    # No lease ran out, and the update did cut across both runs and streams.
    assert resets.keys() == {"handover"}
    assert any(turn.connections > 1 and not turn.snapshots for turn in turns)
    assert load_of(stoa) == 0
    seen = sum(len(reply.split()) for turn in turns for reply in turn.replies)
    print(f"{len(turns)} runs, {seen} words, {resets['handover']} handovers, {resumed} resumed streams")
    print(f"{sum(turn.snapshots for turn in turns)} snapshots")


def test_an_upload_passes_the_proxy(stoa: Installation) -> None:
    session, content = stoa.client.call("POST", "/sessions", json={}).json(), os.urandom(5_000_000)
    stoa.client.file(session, "large", "PUT", content)
    assert stoa.client.file(session, "large") == content


def test_the_metrics_are_valid_and_have_all_that_is_queried(stoa: Installation) -> None:
    stoa.client.converse("measured", 0)
    pages = [scrape(it.url("metrics", "/metrics")) for it in stoa.apis + stoa.workers]
    for page in pages:
        run("promtool", "check", "metrics", stdin=page)
    samples = [line for page in pages for line in page.splitlines() if not line.startswith("#")]
    for query in QUERIES:
        selectors = re.findall(r"(stoa_\w+)\{(.*?)\}", query)
        groups = {it for found in re.findall(r"by \((.*?)\)", query) for it in found.split(", ")}
        assert selectors
        for name, matchers in selectors:
            # Prometheus adds these two.
            labels = [f'{it}="' for it in groups - {"job", "instance"}] + matchers.split(", ")[1:]
            named = [it for it in samples if re.match(rf"{name}\b", it)]
            assert any(all(label in it for label in labels) for it in named), f"nothing answers {query}"
    # The alert for a missing API relies on this.
    assert ["stoa_open_streams " in page for page in pages] == [True] * 2 + [False] * 3


def test_the_charts_own_test_tells_well_from_ill(stoa: Installation) -> None:
    kubelet, pod = stoa.kubelet, stoa.pods["test"]
    kubelet.services["stoa:80"] = f"127.0.0.1:{stoa.apis[0].ports['http']}"
    assert "3 alive" in kubelet.complete(pod)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Refused, match=r"FAULT +key"):
        patch.setitem(stoa.keys, "secret-key", "another" * 8)
        kubelet.complete(pod)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Refused, match=r"FAULT +redis"):
        patch.setitem(kubelet.objects["company-ca"], "ca.crt", "")
        kubelet.complete(pod)


def test_the_nightly_backup_restores_into_the_bundled_stores(
    stoa: Installation, folder: Path, stack: ExitStack
) -> None:
    turn, kubelet = stoa.client.converse("kept", 0), stoa.kubelet
    backups = kubelet.claim("stoa-backups")
    older = ["notes.txt", "stoa-20200101T000000Z.tar.gz", "stoa-20200102T000000Z.tar.gz"]
    for name in older:
        (backups / name).touch()
    kubelet.complete(stoa.pods["backup"])
    *left, made = sorted(it.name for it in backups.iterdir())
    assert left == [older[0], older[2]]

    values: Json = {"existingSecret": "stoa-keys", "volume": {"existingClaim": "empty"}}
    restoring = pods(render(**values, backup={"restore": made}))
    arguments = restoring["postgres"]["spec"]["containers"][0]["args"]
    postgres, redis = (
        start_postgres(folder / "bundled", stack, stoa.keys["postgres-password"], *arguments),
        free_port(),
    )
    kubelet.start(restoring["redis"], "--bind", "127.0.0.1", "--port", str(redis)).process.wait_for_line(
        "Ready to accept"
    )
    kubelet.services |= {
        "stoa-postgres:5432": f"127.0.0.1:{postgres}",
        "stoa-redis:6379": f"127.0.0.1:{redis}",
    }
    kubelet.complete(restoring["restore"])

    api = kubelet.start(pods(render(**values))["api"])
    api.wait_until_ready()
    client = Client(api.url("http"), EMAIL, stoa.keys["admin-password"])
    assert client.replies(turn.session) == turn.replies
    assert client.file(turn.session, turn.name) == b"call0\ncall1\n"


def test_a_failed_backup_prunes_only_if_it_wrote_an_archive(stoa: Installation) -> None:
    kubelet, pod = stoa.kubelet, copy.deepcopy(stoa.pods["backup"])
    [claim] = [it for it in pod["spec"]["volumes"] if it["name"] == "backups"]
    claim["persistentVolumeClaim"]["claimName"] = "failing-backups"
    backups = kubelet.claim("failing-backups")
    older = [f"stoa-2020010{day}T000000Z.tar.gz" for day in (1, 2, 3)]
    for name in older:
        (backups / name).touch()
    [job] = of_kind(render(VALUES["production"]), "CronJob")
    [final] = job["spec"]["jobTemplate"]["spec"]["podFailurePolicy"]["rules"][0]["onExitCodes"]["values"]

    def back_up_without(path: Path) -> int:
        mode = path.stat().st_mode
        path.chmod(0)
        try:
            return kubelet.start(pod).process.child.wait(PATIENCE)
        finally:
            path.chmod(mode)

    assert back_up_without(kubelet.claim("stoa-data")) not in (0, final)
    assert sorted(it.name for it in backups.iterdir()) == older

    session = stoa.client.call("POST", "/sessions", json={}).json()
    stoa.client.file(session, "unreadable", "PUT", b"Notes")
    [file] = kubelet.claim("stoa-data").glob("workspaces/**/unreadable")
    assert back_up_without(file) == final
    left, made = sorted(backups.iterdir())
    assert left.name == older[2] and made.stat().st_size > 0
