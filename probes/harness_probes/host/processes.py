"""Parent processes and listening ports. They vary from run to run, so they are details."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, not_visible, observed
from harness_probes.redact import scrub


def probe(host: Host) -> Findings:
    process = host.live()
    yield observed(families.PARENTS, True, names=[scrub(name) for name in process.parent_names()])
    ports = process.listening_ports()
    if ports is None:
        yield not_visible(families.PORTS, "The system shows ports only to an administrator. Capture as one.")
    else:
        yield observed(families.PORTS, True, listening=ports)
