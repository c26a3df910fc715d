"""Rendering the chart, and finding things in the result."""

import json
from pathlib import Path
from typing import Any

import yaml

from support.processes import ROOT, run

Json = dict[str, Any]

CHART = ROOT / "helm/stoa"
VALUES = {path.stem: path for path in sorted((ROOT / "tests/deploy/values").glob("*.yaml"))}


def render(base: Path = VALUES["trial"], **values: Any) -> list[Json]:
    command = ["helm", "template", "stoa", str(CHART), "--namespace=agents", f"--values={base}", "--values=-"]
    return [it for it in yaml.safe_load_all(run(*command, stdin=json.dumps(values))) if it]


def of_kind(objects: list[Json], kind: str) -> list[Json]:
    return [it for it in objects if it["kind"] == kind]


def pods(objects: list[Json]) -> dict[str, Json]:
    """The pods that the objects make, by component."""
    found = {}
    for it in objects:
        spec = it.get("spec", {})
        template = it if it["kind"] == "Pod" else spec.get("jobTemplate", it).get("spec", {}).get("template")
        if template:
            component = template["metadata"]["labels"]["app.kubernetes.io/component"]
            metadata = {"name": component, "labels": template["metadata"]["labels"]}
            found[component] = {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": metadata,
                "spec": template["spec"],
            }
    return found


def selects(selector: Json, pod: Json) -> bool:
    labels = pod["metadata"]["labels"]
    expressions = selector.get("matchExpressions", [])
    assert all(it["operator"] == "In" for it in expressions)
    has_labels = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(labels.get(it["key"]) in it["values"] for it in expressions)
