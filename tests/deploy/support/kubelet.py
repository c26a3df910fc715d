"""Runs a rendered pod as a process, changing only its paths, its ports and the addresses of Services."""

import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.chart import Json
from support.processes import Process, free_port, hand_over, own_folder, run, status_of, unprivileged

# The Dockerfile's, and that of the bundled Redis' image.
ENTRYPOINTS = {"redis": ["redis-server"]}
ENTRYPOINT = ["tini", "--", "stoa"]


@dataclass
class Running:
    pod: Json
    process: Process
    ports: dict[str, int]

    def url(self, port: str, path: str = "") -> str:
        return f"http://127.0.0.1:{self.ports[port]}{path}"

    def probe(self, name: str) -> int | None:
        request = self.pod["spec"]["containers"][0][f"{name}Probe"]["httpGet"]
        return status_of(self.url(request["port"], request["path"]))

    def wait_until_ready(self) -> None:
        probes = ("startup", "liveness", "readiness")
        self.process.wait_until(lambda: all(self.probe(it) == 200 for it in probes), "its probes pass")

    def wait_until_gone(self) -> None:
        assert self.process.child.wait(self.pod["spec"]["terminationGracePeriodSeconds"]) == 0


@dataclass
class Kubelet:
    folder: Path
    stack: ExitStack
    # Secrets and ConfigMaps, by name.
    objects: dict[str, dict[str, str]] = field(default_factory=dict)
    # From a Service's name and port to where that is here.
    services: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A copy, since the checkout may be closed to an unprivileged user.
        shutil.copy(os.environ["STOA_TEST_BINARY"], own_folder(self.folder / "bin") / "stoa")

    def claim(self, name: str) -> Path:
        return own_folder(self.folder / f"claim-{name}")

    def start(self, pod: Json, *more: str) -> Running:
        home, ports = self._new_home(pod), self._ports(pod)
        command, options = self._prepare(pod, home, ports)
        process = Process([*command, *more], home / "log", **options)
        self.stack.callback(process.close)
        return Running(pod, process, ports)

    def complete(self, pod: Json) -> str:
        command, options = self._prepare(pod, self._new_home(pod), {})
        return run(*command, **options)

    def _new_home(self, pod: Json) -> Path:
        return hand_over(Path(tempfile.mkdtemp(prefix=f"{pod['metadata']['name']}-", dir=self.folder)))

    def _ports(self, pod: Json) -> dict[str, int]:
        return {it["name"]: free_port() for it in pod["spec"]["containers"][0].get("ports", [])}

    def _prepare(self, pod: Json, home: Path, ports: dict[str, int]) -> tuple[list[str], dict[str, Any]]:
        [container] = pod["spec"]["containers"]
        volumes = {it["name"]: it for it in pod["spec"].get("volumes", [])}
        mounts = {
            it["mountPath"]: self._mount(volumes[it["name"]], home)
            for it in container.get("volumeMounts", [])
        }
        listeners = {
            f"0.0.0.0:{it['containerPort']}": f"127.0.0.1:{ports[it['name']]}"
            for it in container.get("ports", [])
        }
        variables = {
            "PATH": f"{self.folder}/bin:/usr/local/bin:/usr/bin:/bin",
            "TMPDIR": str(mounts.get("/tmp", home)),
            # It is not PID 1 here.
            "TINI_SUBREAPER": "1",
        }

        def translate(text: str) -> str:
            for there, here in (listeners | self.services).items():
                text = text.replace(there, here)
            if mounts:
                text = re.sub(
                    f"(?:^|(?<==))({'|'.join(mounts)})(?=/|$)", lambda found: str(mounts[found[1]]), text
                )
            return re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)

        for it in container["env"]:
            if "value" in it:
                variables[it["name"]] = translate(it["value"])
                continue
            source = it["valueFrom"]["secretKeyRef"]
            if source["key"] in self.objects[source["name"]] or not source.get("optional"):
                variables[it["name"]] = translate(self.objects[source["name"]][source["key"]])
        program = container.get("command", ENTRYPOINTS.get(container["name"], ENTRYPOINT))
        options = {"env": variables, "cwd": translate(container.get("workingDir", "/")), **unprivileged()}
        return [translate(it) for it in program + container["args"]], options

    def _mount(self, volume: Json, home: Path) -> Path:
        if "persistentVolumeClaim" in volume:
            return self.claim(volume["persistentVolumeClaim"]["claimName"])
        folder = own_folder(home / volume["name"])
        for item in volume.get("configMap", {}).get("items", []):
            (folder / item["path"]).write_text(self.objects[volume["configMap"]["name"]][item["key"]])
        return folder
