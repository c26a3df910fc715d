"""The kinds of KEDA, the Gateway API and the Prometheus operator, against their schemas."""

import json
from pathlib import Path

import pytest
from support.chart import VALUES, Json, of_kind, pods, render, selects
from support.cluster import CUSTOM_KINDS
from support.processes import Refused, run


@pytest.fixture(scope="module")
def objects() -> list[Json]:
    return render(VALUES["production"], httpRoute={"enabled": True, "parentRefs": [{"name": "public"}]})


def validate(it: Json) -> None:
    run("node", Path(__file__).parent / "support/validate-kind.mjs", stdin=json.dumps(it))


@pytest.mark.parametrize("kind", CUSTOM_KINDS)
def test_it_fits_its_schema(objects: list[Json], kind: str) -> None:
    [it] = of_kind(objects, kind)
    validate(it)
    with pytest.raises(Refused, match="unknown fields: /spec/misspelt"):
        validate(it | {"spec": it["spec"] | {"misspelt": 1}})
    with pytest.raises(Refused, match="must be"):
        validate(it | {"spec": dict.fromkeys(it["spec"], True)})


def test_they_point_at_what_the_chart_makes(objects: list[Json]) -> None:
    [scaled], [route], [monitor] = (
        of_kind(objects, it) for it in ("ScaledObject", "HTTPRoute", "PodMonitor")
    )
    deployments = {it["metadata"]["name"]: it for it in of_kind(objects, "Deployment")}
    ports = {it["metadata"]["name"]: it["spec"]["ports"][0] for it in of_kind(objects, "Service")}

    # With replicas of its own, each upgrade would undo the scaling.
    assert "replicas" not in deployments[scaled["spec"]["scaleTargetRef"]["name"]]["spec"]
    address = f"http://stoa-metrics.agents.svc:{ports['stoa-metrics']['port']}/load"
    assert scaled["spec"]["triggers"][0]["metadata"]["url"] == address
    [backend] = route["spec"]["rules"][0]["backendRefs"]
    assert ports[backend["name"]] == {"name": "http", "port": backend["port"], "targetPort": "http"}
    scraped = {name for name, pod in pods(objects).items() if selects(monitor["spec"]["selector"], pod)}
    assert scraped == {"api", "worker"}
