"""Real things for generated requests to name."""

import itertools
from typing import Any

from support.chart import Json
from support.processes import HTTP, wait_until

from fuzzing.peers import zip_of

PASSWORD = "correct horse battery"
# The curve's generator, which is a valid public key.
PUSH_KEYS = {
    "p256dh": "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU",
    "auth": "A" * 22,
}

# The kinds whose ids are not UUIDs: a badge, and a finding of an audit.
NAMED = {"achievements": "marathon_operator", "dismissals": "0123456789abcdef"}


class Things:
    """A kind is the part of a path that comes before an id."""

    def __init__(self, url: str, key: str, peer: str) -> None:
        self._url, self._peer = f"{url}/api/v1", peer
        self.headers = {"Authorization": f"Bearer {key}"}
        self._kept: dict[str, str] = {}
        self._numbers = itertools.count()

    def call(self, method: str, path: str, body: Json | None = None, **options: Any) -> Json:
        answer = HTTP.request(method, f"{self._url}{path}", headers=self.headers, json=body, **options)
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return dict(answer.json()) if answer.content else {}

    def kept(self, kind: str) -> str:
        """One that is never deleted."""
        if kind not in self._kept:
            self._kept[kind] = self.fresh(kind)
        return self._kept[kind]

    def fresh(self, kind: str) -> str:
        name = f"thing-{next(self._numbers)}"
        match kind:
            case "runs":
                return self._finished_run()
            case "members":
                user = self.kept("users")
                self.call("PUT", f"/projects/{self.kept('projects')}/members/{user}", {"role": "editor"})
                return user
            case "budgets":
                return self.kept("users")
            case "attachments":
                path = f"/sessions/{self.kept('sessions')}/attachments"
                return str(self.call("POST", path, params={"name": f"{name}.txt"}, content=b"Notes")["id"])
            case "messages":
                self.kept("runs")
                return str(self.call("GET", f"/sessions/{self.kept('sessions')}/messages")["items"][0]["id"])
            case "comments":
                return self._create(f"/sessions/{self.kept('sessions')}/comments", {"text": name})
            case "webhooks":
                return self._one_of_few("/me/webhooks", {"url": f"{self._peer}/{name}"})
            case "push-subscriptions":
                body: Json = {"endpoint": f"{self._peer}/{name}", "keys": PUSH_KEYS}
                return self._one_of_few("/me/push-subscriptions", body)
            case "models":
                return self._create("/models", {"name": name, "provider_id": self.kept("providers")})
        return self._create(f"/{kind}", self._bodies(name)[kind])

    def file(self) -> str:
        """A new one, in the kept workspace."""
        name = f"file-{next(self._numbers)}.txt"
        self.call(
            "PUT", f"/workspaces/{self.kept('workspaces')}/content", params={"path": name}, content=b"Notes"
        )
        return name

    def import_with_a_file(self) -> str:
        made = self.fresh("imports")
        self.call("PUT", f"/imports/{made}/files", params={"name": "sessions.json"}, content=b"[]")
        return made

    def new_plugin(self) -> tuple[str, bytes]:
        """Its name and its zip. It has nothing that runs."""
        name = f"plugin-{next(self._numbers)}"
        return name, zip_of("plugin.yaml", f"name: {name}\nversion: 1\n".encode())

    def set_registry(self) -> None:
        self.call("PATCH", "/team/settings", {"skill_registry_url": self._peer})

    def listed_skill(self) -> str:
        """One from the registry, in a project of its own."""
        project = self.fresh("projects")
        self.call("POST", "/skills/install", {"slug": "listed", "scope_id": project})
        return str(self.call("GET", "/skills", params={"scope_id": project})["items"][0]["id"])

    def sign_in_somebody_else(self) -> Json:
        email = f"other-{next(self._numbers)}@example.com"
        self._create("/users", {"email": email, "name": "Other", "password": PASSWORD})
        credentials = {"email": email, "password": PASSWORD}
        return {**self.call("POST", "/auth/login", credentials), **credentials}

    def _bodies(self, name: str) -> dict[str, Json]:
        return {
            "api-keys": {"name": name},
            "imports": {"name": name},
            "invitations": {},
            "mcp-servers": {"name": name, "transport": {"type": "http", "url": self._peer}},
            "memories": {"target": "memory", "text": name},
            "profiles": {"name": name},
            "projects": {"name": name},
            "providers": {"name": name, "base_url": self._peer},
            "schedules": {"name": name, "prompt": name, "schedule": "@daily"},
            "sessions": {},
            "skills": {"content": f"---\nname: {name}\ndescription: A skill.\n---\nDo it.\n"},
            "tasks": {"text": name},
            "users": {"email": f"{name}@example.com", "name": name, "password": PASSWORD},
            "workspaces": {"name": name},
        }

    def _create(self, path: str, body: Json) -> str:
        return str(self.call("POST", path, body)["id"])

    def _one_of_few(self, path: str, body: Json) -> str:
        """Generated requests may have made as many as a person may have."""
        made = self.call("GET", path)["items"]
        return str(made[0]["id"]) if made else self._create(path, body)

    def _finished_run(self) -> str:
        run = self.call("POST", f"/sessions/{self.kept('sessions')}/messages", {"text": "Hello"})["run_id"]
        wait_until(lambda: self.call("GET", f"/runs/{run}")["status"] == "succeeded", "a run succeeds")
        return str(run)
