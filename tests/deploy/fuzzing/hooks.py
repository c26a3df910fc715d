"""Loaded by Schemathesis. Every request passes through `before_call`."""

import itertools
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import schemathesis
from schemathesis import Case, DeserializationContext, HookContext, Response
from support.chart import Json

from fuzzing.confinement import Confinement
from fuzzing.peers import SKILL, zip_of
from fuzzing.things import NAMED, PASSWORD, PUSH_KEYS, Things

SETTINGS = json.loads(os.environ["STOA_TEST_FUZZING"])
UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
UNKNOWN = "01900000-0000-7000-8000-000000000000"
# They come only of a model's tool calls or of a run's failure, and the model here has neither.
UNMADE = {"approvals", "grants", "inbox"}
KIND_OF_FIELD = {
    "model_id": "models",
    "owner_id": "users",
    "profile_id": "profiles",
    "project_id": "projects",
    "provider_id": "providers",
    "reviewer_id": "users",
    "run_id": "runs",
    "scope_id": "projects",
    "session_id": "sessions",
    "user_id": "users",
}

confinement = Confinement(SETTINGS["peer"], SETTINGS["mail_port"])
things = Things(SETTINGS["url"], SETTINGS["key"], SETTINGS["peer"])
# Made first, since generated requests use up the attempts at signing in and may leave no working model.
others = {name: things.sign_in_somebody_else() for name in ("logout", "change_password", "login", "refresh")}
for kind in ("messages", "tasks"):
    things.kept(kind)
turns: dict[str, Iterator[int]] = defaultdict(itertools.count)


def name_of(case: Case[Any]) -> str:
    return str(case.operation.definition.raw["operationId"])


def name_real_things(case: Case[Any], turn: int) -> None:
    """No UUID in a path stays as it was generated, so none is the caller's own, or their key's."""
    for kind, name in re.findall(r"([\w-]+)/\{(\w*id)\}", case.path):
        if kind in NAMED:
            # Half stay as they were generated, to be refused.
            if turn % 2 == 0:
                case.path_parameters[name] = NAMED[kind]
            continue
        if not UUID.search(str(case.path_parameters.get(name))):
            continue
        if kind in UNMADE or turn % 8 == 7:
            case.path_parameters[name] = UNKNOWN
        elif name_of(case) == "start_import":
            case.path_parameters[name] = things.import_with_a_file()
        elif name_of(case) in ("finish_import", "undo_import"):
            # The kept one stays open, for items and files.
            case.path_parameters[name] = things.fresh(kind)
        elif case.method.upper() == "DELETE" and case.path.endswith(f"{{{name}}}"):
            case.path_parameters[name] = things.fresh(kind)
        else:
            case.path_parameters[name] = things.kept(kind)


def mend_references(fields: Json, keeps_optional: bool) -> None:
    """A generated id in a query or a body names nothing, which would end most requests at a 404."""
    for name in [it for it in fields if it.endswith("_id") and UUID.fullmatch(str(fields[it]))]:
        if name == "provider_id" or (keeps_optional and name in KIND_OF_FIELD):
            fields[name] = things.kept(KIND_OF_FIELD[name])
        else:
            del fields[name]


def make_installable(case: Case[Any]) -> None:
    """For the operations on plugins, the registry and whole skills."""
    operation = name_of(case)
    things.set_registry()
    for name in ("plan_id", "name", "bundled", "path"):
        case.query.pop(name, None)
    if operation.endswith("_plugin"):
        case.path_parameters["name"], packed = things.new_plugin()
        if operation != "install_plugin":
            things.call("POST", "/plugins", content=packed)
        if operation in ("install_plugin", "update_plugin"):
            case.body, case.media_type = packed, "application/octet-stream"
        elif operation == "configure_plugin":
            case.body = {"values": {}}
    elif operation == "import_skills":
        case.body, case.query["dry_run"] = zip_of("SKILL.md", SKILL), "true"
    elif operation == "upgrade_skill":
        case.path_parameters["id"] = things.listed_skill()


def make_acceptable(case: Case[Any]) -> None:
    """Gives the values that no generator would guess."""
    operation = name_of(case)
    if re.search("plugin|registry|(install|upgrade|import|delete)_skills?$", operation):
        make_installable(case)
    match operation:
        case "read_file" | "delete_file":
            case.query["path"] = things.file()
        case "write_file":
            case.query["path"] = things.file()
            case.headers.clear()
        case "move_file" if isinstance(case.body, dict):
            case.body["from"] = things.file()
        case "delete_secret":
            things.call("PUT", f"/workspaces/{things.kept('workspaces')}/secrets/TOKEN", {"value": PASSWORD})
            case.path_parameters["name"] = "TOKEN"
        case "set_secret":
            case.path_parameters["name"] = "TOKEN"
        case "read_skill_file":
            case.query["path"] = "SKILL.md"
        case "read_archive" | "list_files":
            case.query.pop("path", None)
        case "upload_import_file":
            case.query["name"] = "sessions.json"
        case "approve_device_login" | "claim_device_login" if isinstance(case.body, dict):
            codes = things.call("POST", "/auth/device")
            case.body |= {name: codes[name] for name in ("user_code", "device_code")}
        case "preview_schedule":
            case.query["schedule"] = "@daily"
    values: dict[str, dict[str, Any]] = {
        "login": {"email": others["login"]["email"], "password": PASSWORD},
        "refresh": {"refresh_token": others["refresh"]["refresh_token"]},
        "change_password": {"current_password": PASSWORD, "new_password": PASSWORD},
        "create_chat_completion": {"model": "stoa"},
        "create_push_subscription": {"keys": PUSH_KEYS},
        "create_schedule": {"schedule": "@daily"},
        "install_skill": {"slug": "listed"},
        "run_command": {"text": "/help"},
        "set_mail": {"from": "stoa@example.com"},
    }
    if isinstance(case.body, dict):
        case.body = case.body | values.get(operation, {})


@schemathesis.hook
def before_call(context: HookContext, case: Case[Any], kwargs: dict[str, Any]) -> None:
    operation = name_of(case)
    turn = next(turns[operation])
    if case.media_type != "application/octet-stream":
        case.body = cast(Any, confinement.body(operation, case.body))
    name_real_things(case, turn)
    if turn % 2 == 0:
        for fields in case.query, case.body:
            if isinstance(fields, dict):
                # Moving the kept session would change its workspace under the other requests.
                mend_references(fields, keeps_optional=turn % 4 == 2 and operation != "update_session")
        make_acceptable(case)
    # What could end a sign-in ends somebody else's.
    bearer = others[operation]["access_token"] if operation in others else SETTINGS["key"]
    case.headers["Authorization"] = f"Bearer {bearer}"


@schemathesis.deserializer("text/event-stream")
def data_of_events(context: DeserializationContext, response: Response) -> list[Json]:
    """OpenAPI 3.1 leaves open what a stream's schema describes. Stoa's is of each event's data."""
    data = re.findall(rb"^data: (.*)\n", response.content, re.MULTILINE)
    return [json.loads(it) for it in data if it != b"[DONE]"]


@schemathesis.hook
def after_call(context: HookContext, case: Case[Any], response: Response) -> None:
    with Path(SETTINGS["answers"]).open("a") as answers:
        print(name_of(case), response.status_code, file=answers)
