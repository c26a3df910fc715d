"""The production values' two APIs and three workers, behind nginx."""

import secrets
from contextlib import ExitStack
from pathlib import Path

from support.chart import VALUES, Json, of_kind, pods, render
from support.client import Client
from support.kubelet import Kubelet, Running
from support.model import start_model
from support.proxy import Proxy
from support.stores import TlsStores

EMAIL = "ada@example.com"


class Installation:
    def __init__(self, folder: Path, stack: ExitStack, grace_seconds: int) -> None:
        stores = TlsStores(folder, stack)
        values: Json = {
            "publicUrl": "https://example.com/stoa",
            "admin": {"email": EMAIL},
            "model": {"url": start_model(stack), "name": "large"},
            "traces": {"endpoint": ""},
            "api": {"drainSeconds": 5},
            "worker": {"graceSeconds": grace_seconds},
            "backup": {"keep": 2},
        }
        objects = render(VALUES["production"], **values)
        self.pods = pods(objects)
        names = ("secret-key", "admin-password", "postgres-password", "redis-password")
        self.keys = {name: secrets.token_hex() for name in names}
        self.kubelet = Kubelet(folder, stack)
        self.kubelet.objects = {
            "stoa-keys": self.keys,
            "stoa-model": {"key": secrets.token_hex()},
            "stoa-postgres": {"url": stores.postgres},
            "stoa-redis": {"url": stores.redis},
            "company-ca": {"ca.crt": stores.authority},
        }

        # All at once on an empty database, as after `helm install`.
        self.apis = [self.kubelet.start(self.pods["api"]) for _ in range(2)]
        self.workers = [self.kubelet.start(self.pods["worker"]) for _ in range(3)]
        for it in self.apis + self.workers:
            it.wait_until_ready()
        [ingress] = of_kind(objects, "Ingress")
        self.proxy = Proxy(folder, stack, ingress, self._api_ports())
        self.client = Client(self.proxy.url, EMAIL, self.keys["admin-password"])

    def replace_api(self, old: Running) -> None:
        self.apis.append(self._start_like(old))
        self.proxy.route_to(self._api_ports())
        old.process.child.terminate()
        old.process.wait_until(lambda: old.probe("readiness") == 503, "it turns unready")
        assert old.probe("liveness") == 200
        self.apis.remove(old)
        self.proxy.route_to(self._api_ports())
        old.wait_until_gone()

    def replace_worker(self, old: Running) -> None:
        self.workers.append(self._start_like(old))
        old.process.child.terminate()
        self.workers.remove(old)
        old.wait_until_gone()

    def _start_like(self, old: Running) -> Running:
        new = self.kubelet.start(old.pod)
        new.wait_until_ready()
        return new

    def _api_ports(self) -> list[int]:
        return [it.ports["http"] for it in self.apis]
