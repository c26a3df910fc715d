"""What values do, and which are refused."""

import re
from pathlib import Path

import pytest
import yaml
from support.chart import VALUES, Json, of_kind, pods, render, selects
from support.processes import ROOT, Refused


def opening(*ports: Json) -> Json:
    return {"networkPolicy": {"extraEgress": [{"to": [{"podSelector": {}}], "ports": ports}]}}


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"wroker": {}}, "wroker"),
        ({"worker": {"autoscaling": {"minReplicas": 0}}}, "minReplicas"),
        ({"api": {"autoscaling": {"minReplicas": 7}}}, "above maxReplicas"),
        ({"publicUrl": "stoa.example.com"}, "publicUrl"),
        ({"ingress": {"enabled": True}}, "publicUrl must be set"),
        ({"publicUrl": "https://example.com", "httpRoute": {"enabled": True}}, "must name a Gateway"),
        ({"model": {"url": "https://example.com"}}, "model.name must be set"),
        ({"model": {"name": "large"}}, "model.url must be set"),
        ({"settings": {"STOA_DATA_DIR": "/elsewhere"}}, "a value of its own"),
        ({"settings": {"STOA_MODEL_KEY": "in the clear"}}, "STOA_MODEL_KEY"),
        ({"networkPolicy": {"ports": [32768]}}, "commands could reach"),
        ({"traces": {"endpoint": "http://collector:55681"}}, "commands could reach"),
        (opening({"port": 60999}), "commands could reach"),
        (opening({"port": 1, "endPort": 65535}), "commands could reach"),
        (opening({"protocol": "TCP"}), "port"),
        (opening(), "ports"),
    ],
)
def test_a_bad_value_is_refused(values: Json, reason: str) -> None:
    with pytest.raises(Refused, match=reason):
        render(**values)


def test_the_documented_values_are_accepted(tmp_path: Path) -> None:
    team, restored = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)
    (tmp_path / "team.yaml").write_text(team)
    assert pods(render(tmp_path / "team.yaml")).keys() == {"api", "worker", "backup", "test"}
    restoring = render(tmp_path / "team.yaml", **yaml.safe_load(restored))
    assert pods(restoring).keys() - {"test"} == {"restore"}
    assert not of_kind(restoring, "Secret")


def test_settings_arrive_as_they_were_written() -> None:
    [api] = pods(render(VALUES["gateway"]))["api"]["spec"]["containers"]
    found = {it["name"]: it.get("value") for it in api["env"]}
    expected = {
        "STOA_APPROVAL_TIMEOUT_SECONDS": "2592000",
        "STOA_AUTO_TITLES": "false",
        "STOA_DRAIN_SECONDS": "0",
    }
    assert expected.items() <= found.items()


def test_a_route_has_the_public_host_and_path() -> None:
    objects = render(VALUES["gateway"], ingress={"enabled": True})
    [route], [ingress] = of_kind(objects, "HTTPRoute"), of_kind(objects, "Ingress")
    [rule] = ingress["spec"]["rules"]
    assert route["spec"]["hostnames"] == [rule["host"]] == ["tools.example.com"]
    assert (
        route["spec"]["rules"][0]["matches"][0]["path"]["value"]
        == rule["http"]["paths"][0]["path"]
        == "/stoa"
    )


def test_pods_stay_together_on_one_nodes_volume() -> None:
    objects = render(backup={"enabled": True})
    made = pods(objects)
    users = {name for name, pod in made.items() if "stoa-data" in str(pod["spec"].get("volumes"))}
    assert users == {"api", "worker", "backup", "test"}
    for user in users:
        [term] = made[user]["spec"]["affinity"]["podAffinity"][
            "requiredDuringSchedulingIgnoredDuringExecution"
        ]
        assert {name for name, pod in made.items() if selects(term["labelSelector"], pod)} == users
    assert not of_kind(objects, "PodDisruptionBudget")


def test_pods_spread_on_a_shared_volume() -> None:
    objects = render(VALUES["production"])
    made, budgets = pods(objects), of_kind(objects, "PodDisruptionBudget")
    covered = [[name for name, pod in made.items() if selects(it["spec"]["selector"], pod)] for it in budgets]
    assert covered == [["api"], ["worker"]]
    assert "affinity" not in made["worker"]["spec"]
    assert len(made["worker"]["spec"]["topologySpreadConstraints"]) == 2
