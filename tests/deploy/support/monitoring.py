"""The queries of the dashboard and of the alert rules."""

import json

import yaml

from support.chart import CHART

RULES = CHART / "files/alerts.yaml"
ALERTS = {it["alert"]: it for group in yaml.safe_load(RULES.read_text())["groups"] for it in group["rules"]}
DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())
PANEL_QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
QUERIES = PANEL_QUERIES + [it["expr"] for it in ALERTS.values()]
