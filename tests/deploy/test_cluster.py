"""The chart on a real API server, in namespaces that enforce the "restricted" level."""

import base64
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from support.chart import CHART, VALUES, Json, pods, render
from support.cluster import Cluster
from support.processes import Refused, run

COMPONENTS = {
    "trial": {"api", "worker", "postgres", "redis", "test"},
    "production": {"api", "worker", "backup", "test"},
    "gateway": {"api", "worker", "postgres", "redis", "test"},
    "restoring": {"restore", "postgres", "redis", "test"},
}


@pytest.fixture(scope="module")
def cluster(folder: Path, stack: ExitStack) -> Cluster:
    return Cluster(folder, stack)


@pytest.mark.parametrize("name", VALUES)
def test_it_installs_and_its_pods_are_admitted(cluster: Cluster, name: str) -> None:
    namespace = cluster.restricted_namespace(name)
    run("helm", "lint", "--strict", CHART, "--values", VALUES[name])
    cluster.helm(namespace, "install", "stoa", CHART, "--values", VALUES[name])
    cluster.helm(namespace, "upgrade", "stoa", CHART, "--values", VALUES[name])
    manifest, hooks = (cluster.helm(namespace, "get", part, "stoa") for part in ("manifest", "hooks"))
    cluster.kubectl(
        namespace, "replace", "--validate=strict", "--dry-run=server", "-f-", stdin=settled(manifest)
    )

    # The level is enforced on pods alone, and no controller is here to make them.
    made = pods([it for it in yaml.safe_load_all(f"{manifest}\n{hooks}") if it])
    assert made.keys() == COMPONENTS[name]
    if "postgres" in made:
        made["postgres"]["spec"]["volumes"].append(
            {"name": "data", "persistentVolumeClaim": {"claimName": "it"}}
        )
    cluster.create(namespace, *made.values())
    for pod in made.values():
        assert pod["spec"]["automountServiceAccountToken"] is False
        for container in pod["spec"]["containers"] + pod["spec"].get("initContainers", []):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["requests"].keys() == {"cpu", "memory"}


def settled(manifest: str) -> str:
    """Without Jobs, to which the server adds fields that no replacement may drop. Their pods are checked."""
    return yaml.safe_dump_all(it for it in yaml.safe_load_all(manifest) if it and it["kind"] != "Job")


def test_stoa_starts_only_after_a_restore(cluster: Cluster) -> None:
    namespace = cluster.restricted_namespace("restored")
    listing = ["get", "deployments,jobs,cronjobs", "--output=name"]
    cluster.helm(namespace, "install", "stoa", CHART, "--values", VALUES["restoring"])
    assert cluster.kubectl(namespace, *listing).split() == [
        "deployment.apps/stoa-redis",
        "job.batch/stoa-restore-1",
    ]
    cluster.helm(namespace, "upgrade", "stoa", CHART, "--reuse-values", "--set=backup.restore=")
    names = {it.split("/stoa-")[1] for it in cluster.kubectl(namespace, *listing).split()}
    assert names == {"api", "worker", "redis", "backup"}


def test_the_namespace_refuses_a_pod_that_runs_as_root(cluster: Cluster) -> None:
    worker = pods(render(pods={"securityContext": {"runAsUser": 0}}))["worker"]
    with pytest.raises(Refused, match='violates PodSecurity "restricted'):
        cluster.create(cluster.restricted_namespace("root"), worker)


def test_generated_secrets_outlast_upgrades_and_the_release(cluster: Cluster) -> None:
    def secret_in(namespace: str) -> Json:
        data = json.loads(cluster.kubectl(namespace, "get", "secret", "stoa", "--output=json"))["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    one, other = cluster.restricted_namespace("one"), cluster.restricted_namespace("other")
    cluster.helm(one, "install", "stoa", CHART)
    cluster.helm(other, "install", "stoa", CHART)
    first = secret_in(one)
    assert len(first["secret-key"]) == 64
    assert len({*first.values(), *secret_in(other).values()}) == 8

    cluster.helm(one, "upgrade", "stoa", CHART, "--set=image.tag=next,admin.email=ada@example.com")
    assert secret_in(one) == first

    rotated = {"secret-key": "n" * 64, "spare-secret-key": first["secret-key"]}
    cluster.kubectl(one, "patch", "secret", "stoa", "--patch", json.dumps({"stringData": rotated}))
    cluster.helm(one, "upgrade", "stoa", CHART)
    assert secret_in(one) == first | rotated

    cluster.helm(one, "uninstall", "stoa")
    assert cluster.kubectl(one, "get", "pvc", "--output=name") == "persistentvolumeclaim/stoa-data\n"
    cluster.helm(one, "install", "stoa", CHART)
    assert secret_in(one) == first | rotated
