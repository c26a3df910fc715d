"""The alert rules and the dashboard. `test_running` checks their names against live metrics."""

import json
import re
from pathlib import Path

import pytest
import yaml
from support.chart import VALUES, of_kind, render
from support.monitoring import ALERTS, DASHBOARD, PANEL_QUERIES, RULES
from support.processes import run

# Half an hour and more of a service that is well, with a sample a minute. It has a few failures of each kind.
WELL = {
    'stoa_store_up{store="redis"}': "1x40",
    "stoa_open_streams{}": "0x40",
    "stoa_workers{}": "1x40",
    "stoa_queue_oldest_seconds{}": "50x40",
    'stoa_runs_ended_total{outcome="succeeded"}': "0+10x40",
    'stoa_runs_ended_total{outcome="failed"}': "0+1x40",
    "stoa_takeovers_total{}": "0x30 40x10",
    'stoa_sandbox_up{instance="a"}': "1x40",
    'stoa_http_requests_total{class="2xx"}': "0+100x40",
    'stoa_http_requests_total{class="5xx"}': "0+2x40",
    'stoa_first_token_seconds_bucket{model="m",le="30"}': "0+8x40",
    'stoa_first_token_seconds_bucket{model="m",le="60"}': "0+10x40",
    'stoa_first_token_seconds_bucket{model="m",le="+Inf"}': "0+10x40",
    "stoa_schedule_lateness_seconds{}": "1x40",
    "stoa_deliveries_pending{}": "20x40",
}
# What differs from that, for each alert to fire alone.
TROUBLES = {
    "StoaDown": dict.fromkeys(WELL, "_x40"),
    "StoaApiDown": {"stoa_open_streams{}": "_x40"},
    "StoaStoreDown": {'stoa_store_up{store="redis"}': "0x40"},
    "StoaNoWorkers": {"stoa_workers{}": "0x40"},
    "StoaQueueSlow": {"stoa_queue_oldest_seconds{}": "70x40"},
    "StoaRunsFailing": {'stoa_runs_ended_total{outcome="failed"}': "0+3x40"},
    "StoaWorkersLost": {"stoa_takeovers_total{}": "0+1x40"},
    "StoaSandboxDown": {'stoa_sandbox_up{instance="a"}': "0x40"},
    "StoaServerErrors": {'stoa_http_requests_total{class="5xx"}': "0+6x40"},
    "StoaModelSlow": {'stoa_first_token_seconds_bucket{model="m",le="30"}': "0+4x40"},
    "StoaSchedulesLate": {"stoa_schedule_lateness_seconds{}": "130x40"},
    "StoaDeliveriesPilingUp": {"stoa_deliveries_pending{}": "101x40"},
}
NO_TROUBLES = {
    "well": {},
    "a brief outage": {'stoa_store_up{store="redis"}': "1x38 0 0", "stoa_workers{}": "1x38 0 0"},
    "one failure on a quiet day": {
        'stoa_runs_ended_total{outcome="succeeded"}': "0x40",
        'stoa_runs_ended_total{outcome="failed"}': "0x30 1x10",
    },
}
# The CronJob's, from kube-state-metrics. The samples begin at time 0, so what came before is negative.
HOUR = 3600
SCHEDULED, SUCCEEDED = "status_last_schedule_time", "status_last_successful_time"
BACKED_UP: dict[str, int | None] = {"created": -99 * HOUR, SCHEDULED: 60, SUCCEEDED: 120, "status_active": 0}
FAILED, MISSING = "StoaBackupFailed", "StoaBackupMissing"
BACKUPS: dict[str, tuple[dict[str, int | None], list[str]]] = {
    "failed": ({SUCCEEDED: -23 * HOUR}, [FAILED]),
    "the first failed": ({"created": -HOUR, SUCCEEDED: None}, [FAILED]),
    "none ever succeeded": ({SUCCEEDED: None}, [FAILED, MISSING]),
    "running": ({SUCCEEDED: -23 * HOUR, "status_active": 1}, []),
    "hanging": ({SUCCEEDED: -27 * HOUR, "status_active": 1}, [MISSING]),
    "suspended": ({SCHEDULED: -28 * HOUR, SUCCEEDED: -27 * HOUR}, [MISSING]),
    "just installed": ({"created": -HOUR, SCHEDULED: None, SUCCEEDED: None}, []),
    "no metrics": (dict.fromkeys(BACKED_UP), [MISSING]),
}


@pytest.fixture(scope="module")
def rules(folder: Path) -> Path:
    """As the chart installs them."""
    [it] = of_kind(render(VALUES["production"]), "PrometheusRule")
    (folder / "rules.yaml").write_text(yaml.safe_dump(it["spec"]))
    return folder / "rules.yaml"


def expect_firing(
    rules: Path, changes: dict[str, str], alerts: list[str], backup: dict[str, int | None] = BACKED_UP
) -> None:
    # Another release, whose troubles are not this one's.
    series = [{"series": 'stoa_workers{job="other/stoa"}', "values": "0x40"}]
    series += [
        {"series": name.replace("{", '{job="agents/stoa",'), "values": values}
        for name, values in (WELL | changes).items()
    ]
    series += [
        {"series": f'kube_cronjob_{name}{{namespace="{space}",cronjob="stoa-backup"}}', "values": f"{it}x40"}
        for space, metrics in (("agents", backup), ("other", BACKED_UP))
        for name, it in metrics.items()
        if it is not None
    ]
    check = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "40m",
        "exp_samples": [{"labels": f'{{alertname="{it}"}}', "value": 1} for it in alerts],
    }
    tests = [{"interval": "1m", "input_series": series, "promql_expr_test": [check]}]
    file = rules.with_name("test.yaml")
    file.write_text(yaml.safe_dump({"rule_files": [rules.name], "tests": tests}))
    run("promtool", "test", "rules", file)


def test_promtool_accepts_the_rules(rules: Path) -> None:
    assert f"SUCCESS: {len(ALERTS)} rules" in run("promtool", "check", "rules", RULES)
    assert f"SUCCESS: {len(ALERTS) + 2} rules" in run("promtool", "check", "rules", rules)


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_fires_for_its_own_trouble(rules: Path, alert: str) -> None:
    expect_firing(rules, TROUBLES[alert], [alert])


@pytest.mark.parametrize("case", NO_TROUBLES)
def test_none_fires_without_trouble(rules: Path, case: str) -> None:
    expect_firing(rules, NO_TROUBLES[case], [])


@pytest.mark.parametrize("case", BACKUPS)
def test_backups_are_watched(rules: Path, case: str) -> None:
    changes, alerts = BACKUPS[case]
    expect_firing(rules, {}, alerts, BACKED_UP | changes)


@pytest.mark.parametrize("backup", [{"enabled": False}, {"restore": "stoa-20260101T031700Z.tar.gz"}])
def test_backups_are_not_watched_without_the_cronjob(backup: dict[str, object]) -> None:
    assert "StoaBackup" not in str(render(VALUES["production"], backup=backup))


def test_every_selector_names_the_job() -> None:
    for query in PANEL_QUERIES:
        assert not re.search(r'stoa_\w+\b(?!\{job="\$job")', query)
    for alert in ALERTS.values():
        assert not re.search(r'stoa_\w+\b(?!\{job=~"\.\+")', alert["expr"])


def test_the_dashboard_is_installed_whole_and_its_queries_parse(tmp_path: Path) -> None:
    [installed] = of_kind(render(VALUES["production"]), "ConfigMap")
    assert json.loads(installed["data"]["stoa.json"]) == DASHBOARD
    queries = [it.replace("$__rate_interval", "5m") for it in PANEL_QUERIES]
    records = [{"record": f"panel{number}", "expr": it} for number, it in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": records}]}))
    run("promtool", "check", "rules", tmp_path / "panels.yaml")
