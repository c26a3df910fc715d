"""Schemathesis sends every operation valid and invalid requests, and holds the answers against the spec."""

import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from fuzzing.confinement import ADDRESS_LIKE, HOLDERS, Confinement
from fuzzing.peers import start_peers
from support.processes import HTTP, run
from support.spec import OPERATIONS, SPEC, SPEC_FILE
from support.up import Up

HERE = Path(__file__).parent
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
# Only their refusals are tried.
NEED_A_LINK = {"join", "reset_password", "finish_setup"}
NEED_AN_AGENTS_WORK = {
    "get_approval",
    "answer_approval",
    "revoke_grant",
    "dismiss_item",
    "undo_changes",
    "update_copy",
}
NEED_A_QUEUED_RUN = {"update_run"}


def field_names(value: object, seen: set[str]) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value.get("properties", {})
        if (name := value.get("$ref", "").split("/")[-1]) and name not in seen:
            seen.add(name)
            yield from field_names(SPEC["components"]["schemas"][name], seen)
    if isinstance(value, dict | list):
        for it in value.values() if isinstance(value, dict) else value:
            yield from field_names(it, seen)


def assert_every_address_is_confined() -> None:
    """A new one stops the test before anything is sent."""
    in_bodies = set(field_names([it.get("requestBody") for it in OPERATIONS.values()], set()))
    addresses = set(filter(ADDRESS_LIKE.search, in_bodies)) - HOLDERS
    assert "base_url" in addresses and addresses <= Confinement("", 0).fields.keys()
    parameters = [it["name"] for operation in OPERATIONS.values() for it in operation.get("parameters", [])]
    assert not list(filter(ADDRESS_LIKE.search, parameters))


def test_the_hooks_are_typed(folder: Path) -> None:
    run("mypy", "--strict", f"--cache-dir={folder / 'mypy'}", "fuzzing/hooks.py", cwd=HERE)


def test_no_answer_is_a_server_error_or_outside_the_spec(folder: Path, stack: ExitStack) -> None:
    assert_every_address_is_confined()
    peer, mail_port = start_peers(stack)
    stoa = Up(folder / "fuzzed", stack, peer, STOA_ALLOW_PRIVATE="127.0.0.1", STOA_MODEL_RETRIES="0")
    key = stoa.client.call("POST", "/api-keys", json={"name": "Fuzzing"}).json()["key"]
    answers = folder / "answers"
    settings = {"url": stoa.url, "key": key, "peer": peer, "mail_port": mail_port, "answers": str(answers)}
    command = ["schemathesis", "--no-color", f"--config-file={HERE / 'fuzzing/schemathesis.toml'}", "run"]
    done = subprocess.run(
        [*command, str(SPEC_FILE), f"--url={stoa.url}", f"--checks={','.join(CHECKS)}"],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(HERE), "STOA_TEST_FUZZING": json.dumps(settings)},
        timeout=900,
    )
    print(*(line for line in stoa.process.log.read_text().splitlines() if "Stoa's own" in line), sep="\n")

    statuses: dict[str, list[int]] = defaultdict(list)
    for operation, status in map(str.split, answers.read_text().splitlines()):
        statuses[operation].append(int(status))
    refused = {name: sorted(set(seen)) for name, seen in statuses.items() if min(seen) >= 400}
    print(
        f"{sum(map(len, statuses.values()))} requests to {len(statuses)} operations. Only refused: {refused}"
    )
    assert done.returncode == 0
    assert statuses.keys() == OPERATIONS.keys()
    assert refused.keys() <= NEED_A_LINK | NEED_AN_AGENTS_WORK | NEED_A_QUEUED_RUN
    # It was signed in to the end.
    assert HTTP.get(f"{stoa.url}/api/v1/users", headers={"authorization": f"Bearer {key}"}).is_success
