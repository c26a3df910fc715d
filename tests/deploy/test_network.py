"""What the network policies allow. They are read as Kubernetes defines them: no packet is sent."""

from ipaddress import ip_address, ip_network

import pytest
from support.chart import VALUES, Json, of_kind, pods, render, selects

PUBLIC, PUBLIC_V6, IN_CLUSTER, LINK_LOCAL = "203.0.113.7", "2001:db8::7", "10.96.0.1", "169.254.0.7"
PROXY_PORTS = range(32768, 61000)


class Network:
    """A party is a component of the release, or an address outside it."""

    def __init__(self, values: str) -> None:
        objects = render(VALUES[values])
        self.pods, self.policies = pods(objects), [it["spec"] for it in of_kind(objects, "NetworkPolicy")]

    def allows(self, source: str, target: str, port: int) -> bool:
        return self._passes(source, "Egress", target, port) and self._passes(target, "Ingress", source, port)

    def rules(self, party: str, direction: str) -> list[Json] | None:
        """None if no policy restricts the party."""
        pod = self.pods.get(party)
        mine = [
            it
            for it in self.policies
            if pod and direction in it["policyTypes"] and selects(it["podSelector"], pod)
        ]
        return [rule for it in mine for rule in it.get(direction.lower(), [])] if mine else None

    def _passes(self, party: str, direction: str, other: str, port: int) -> bool:
        rules, side = self.rules(party, direction), "to" if direction == "Egress" else "from"
        return rules is None or any(
            opens(rule, port) and any(self._is(peer, other) for peer in rule.get(side) or [{}])
            for rule in rules
        )

    def _is(self, peer: Json, party: str) -> bool:
        if not peer:
            return True
        if party in self.pods:
            is_here = "ipBlock" not in peer and not peer.get("namespaceSelector")
            return is_here and selects(peer.get("podSelector", {}), self.pods[party])
        if "ipBlock" not in peer:
            return False
        within, *excepted = (
            ip_address(party) in ip_network(it)
            for it in [peer["ipBlock"]["cidr"], *peer["ipBlock"].get("except", [])]
        )
        return within and not any(excepted)


def opens(rule: Json, port: int) -> bool:
    tcp = [it for it in rule.get("ports", []) if it.get("protocol", "TCP") == "TCP"]
    return not rule.get("ports") or any(it["port"] <= port <= it.get("endPort", it["port"]) for it in tcp)


@pytest.mark.parametrize("values", ["trial", "production", "gateway"])
def test_no_port_that_a_command_could_use_is_open(values: str) -> None:
    rules = Network(values).rules("worker", "Egress")
    assert rules
    assert not [port for port in PROXY_PORTS for rule in rules if opens(rule, port)]


def test_a_trial_reaches_the_web_and_its_stores_alone() -> None:
    allows = Network("trial").allows
    for own in ("api", "worker", "test"):
        assert allows(own, "postgres", 5432) and allows(own, "redis", 6379)
        assert allows(own, PUBLIC, 443) and allows(own, PUBLIC_V6, 443) and allows(own, IN_CLUSTER, 53)
        assert not any(
            allows(own, it, port) for it in (IN_CLUSTER, LINK_LOCAL, "fd00::1") for port in (80, 443)
        )
        assert not allows(own, PUBLIC, 22) and not allows(own, IN_CLUSTER, 5432)
    assert allows(IN_CLUSTER, "api", 8780) and allows("test", "api", 8780)
    assert not allows("worker", "api", 8780) and not allows(PUBLIC, "api", 9780)
    assert not allows(IN_CLUSTER, "postgres", 5432) and not allows(IN_CLUSTER, "redis", 6379)
    assert not allows("postgres", PUBLIC, 443)


def test_values_open_what_they_name() -> None:
    allows = Network("production").allows
    assert allows("backup", "10.30.0.9", 5432) and not allows("backup", "10.31.0.9", 5432)
    assert allows("worker", IN_CLUSTER, 6380) and allows("worker", IN_CLUSTER, 4318)
    assert allows("test", "api", 8780) and not allows(IN_CLUSTER, "api", 8780)
    assert not allows("worker", IN_CLUSTER, 443)

    allows = Network("gateway").allows
    assert allows("worker", IN_CLUSTER, 11434) and allows("worker", "10.40.0.5", 8050)
    assert allows("worker", "10.20.3.4", 443) and not allows("worker", "10.20.3.4", 8080)
