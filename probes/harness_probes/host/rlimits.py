"""Per-process resource limits. The soft limit is the one that bites."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed


def probe(host: Host) -> Findings:
    for name, limits in host.live().rlimits().items():
        soft, hard = ("unlimited" if limit is None else limit for limit in limits)
        yield observed(families.RLIMIT + name, soft, hard=hard)
