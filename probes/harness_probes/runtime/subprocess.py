"""Whether a process can really be started."""

from __future__ import annotations

from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Findings, Unverified, observed

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

_SECONDS = 10


def probe(host: ActiveHost) -> Findings:
    python = host.live().executable
    if not python:
        raise Unverified("This Python does not know its own program file. Name one with --python.")
    try:
        done = host.run([python, "-I", "-S", "-c", "print('started')"], _SECONDS)
    except OSError as error:
        yield observed(families.SUBPROCESS, False, details=Details(cause=error.strerror))
        return
    if done.exit_code is None:
        raise Unverified(f"The process did not end within {_SECONDS} s. Try again when the machine is idle.")
    started = "started" in done.output
    details = Details(cause=None if started else f"exit code {done.exit_code}")
    yield observed(families.SUBPROCESS, started, details=details)
