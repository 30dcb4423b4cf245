"""Whether an image's own command would get as far as its program."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, NotVisible, observed
from harness_probes.redact import scrub, without_random_words


def probe(host: Host) -> Findings:
    if host.process or host.declared_env is None:
        raise NotVisible("Only an image has a command of its own. Use an image archive, or --image.")
    from harness_probes.python.entrypoint import launch  # slow to import

    obstacle = launch(host).obstacle
    yield observed(
        families.COMMAND_STARTS, not obstacle, details=Details(cause=without_random_words(scrub(obstacle)))
    )
