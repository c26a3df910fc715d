"""A real kube-apiserver on etcd. It has no nodes, so it admits pods and runs none."""

import json
import secrets
import ssl
from contextlib import ExitStack
from pathlib import Path

import httpx
import trustme

from support.chart import Json
from support.processes import Process, free_port, run, status_of

CUSTOM_KINDS = {
    "ScaledObject": "keda.sh/v1alpha1",
    "HTTPRoute": "gateway.networking.k8s.io/v1",
    "PodMonitor": "monitoring.coreos.com/v1",
    "PrometheusRule": "monitoring.coreos.com/v1",
}


class Cluster:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        store, peer, port, token = (*(free_port() for _ in range(3)), secrets.token_hex())
        store_url, url = f"http://127.0.0.1:{store}", f"https://127.0.0.1:{port}"
        etcd = [
            "etcd",
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls={store_url}",
            f"--advertise-client-urls={store_url}",
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
        ]
        stack.callback(Process(etcd, folder / "etcd.log").close)

        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(folder / "ca.crt")
        issued.cert_chain_pems[0].write_to_path(folder / "tls.crt")
        issued.private_key_pem.write_to_path(folder / "tls.key")
        (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
        command = [
            "kube-apiserver",
            f"--etcd-servers={store_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--tls-cert-file={folder}/tls.crt",
            f"--tls-private-key-file={folder}/tls.key",
            f"--token-auth-file={folder}/tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://cluster.invalid",
            f"--service-account-key-file={folder}/tls.key",
            f"--service-account-signing-key-file={folder}/tls.key",
        ]
        server = Process(command, folder / "kube-apiserver.log")
        stack.callback(server.close)
        trust = ssl.create_default_context(cafile=folder / "ca.crt")
        with httpx.Client(
            verify=trust, trust_env=False, headers={"authorization": f"Bearer {token}"}
        ) as client:
            server.wait_until(lambda: status_of(f"{url}/readyz", client) == 200, "kube-apiserver is ready")

        self._config, self._cache = folder / "kubeconfig", folder / "cache"
        config = {
            "clusters": [{"name": "it", "cluster": {"server": url, "certificate-authority": "ca.crt"}}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        self._config.touch(0o600)
        self._config.write_text(json.dumps(config))
        for kind, api_version in CUSTOM_KINDS.items():
            self.create("default", _stand_in(kind, api_version))
        self.kubectl("default", "wait", "--for=condition=Established", "crd", "--all")

    def kubectl(self, namespace: str, *arguments: str, stdin: str = "") -> str:
        options = [f"--kubeconfig={self._config}", f"--cache-dir={self._cache}", f"--namespace={namespace}"]
        return run("kubectl", *options, "--warnings-as-errors", *arguments, stdin=stdin)

    def helm(self, namespace: str, *arguments: str | Path) -> str:
        return run("helm", f"--kubeconfig={self._config}", f"--namespace={namespace}", *arguments)

    def create(self, namespace: str, *objects: Json, dry_run: str = "none") -> None:
        items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl(namespace, "create", "--validate=strict", f"--dry-run={dry_run}", "-f-", stdin=items)

    def restricted_namespace(self, name: str) -> str:
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.create(
            name,
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}},
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}},
        )
        return name


def _stand_in(kind: str, api_version: str) -> Json:
    """Accepts anything, so that Helm can install the rest. `test_custom_kinds` has the real schemas."""
    (group, version), plural = api_version.split("/"), f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }
