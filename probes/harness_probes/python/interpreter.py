"""Which Python the snapshot is about."""

from __future__ import annotations

from harness_probes import families
from harness_probes.host import Host
from harness_probes.model import Findings, observed, unverified
from harness_probes.python.locate import locate


def probe(host: Host) -> Findings:
    python = locate(host)
    if python is None:
        yield observed(families.PYTHON, False, cause="There is no python3 or python on PATH.")
        return
    executable = host.tilde(python.executable)
    if python.version:
        yield observed(
            families.PYTHON,
            python.version,
            executable=executable,
            readFromDisk=not python.running,
            # An entry that is no real path is only the value of a variable, and those are never recorded.
            searchPath=[host.tilde(entry) for entry in python.search_path if host.shows(entry)],
        )
    else:
        reason = "The files on disk do not give its exact version. Run it, with --python or --image."
        yield unverified(families.PYTHON, reason, executable=executable, readFromDisk=True)
    yield observed(families.PYTHON_IMPLEMENTATION, python.implementation)
