"""The Dockerfile and the Compose file, as far as they can be checked without a container engine."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
import yaml
from support.chart import CHART, Json, pods, render
from support.processes import ROOT, Refused, run

DOCKERFILE = (ROOT / "Dockerfile").read_text()
SECRETS = "STOA_SECRET_KEY=key\nPOSTGRES_PASSWORD=one\nREDIS_PASSWORD=two\n"


def compose(folder: Path, settings: str) -> Json:
    shutil.copy(ROOT / "compose.yaml", folder)
    (folder / ".env").write_text(settings)
    program = shutil.which("docker-compose") or "docker-compose"
    services: Json = json.loads(run(program, "config", "--format=json", cwd=folder, env={}))["services"]
    return services


def test_the_dockerfile_passes_its_linter() -> None:
    run("hadolint", "--failure-threshold=style", ROOT / "Dockerfile")


def test_the_image_the_chart_and_the_crates_agree() -> None:
    package = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
    ids = pods(render())["worker"]["spec"]["securityContext"]
    assert re.findall(r"FROM rust:([\d.]+)", DOCKERFILE) == [package["rust-version"]]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == package["version"]
    assert f"USER {ids['runAsUser']}:{ids['runAsGroup']}\n" in DOCKERFILE


def test_compose_gives_both_processes_the_settings(tmp_path: Path) -> None:
    services = compose(tmp_path, f"{SECRETS}STOA_MODEL=large\n")
    api, worker = services["api"], services["worker"]
    assert api["environment"] == worker["environment"]
    assert worker["environment"]["STOA_MODEL"] == "large"
    assert worker["environment"]["STOA_DATABASE_URL"] == "postgres://stoa:one@postgres/stoa"
    assert [port["host_ip"] for it in services.values() for port in it.get("ports", [])] == ["127.0.0.1"]


def test_compose_has_no_default_secret(tmp_path: Path) -> None:
    for line in SECRETS.splitlines():
        with pytest.raises(Refused, match=line.split("=")[0]):
            compose(tmp_path, SECRETS.replace(line, ""))
