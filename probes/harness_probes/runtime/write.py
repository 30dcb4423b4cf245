"""Whether a file can really be written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Findings, observed
from harness_probes.runtime.folders import temp_folder

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost


def probe(host: ActiveHost) -> Findings:
    folder = temp_folder(host)
    cause = None if folder else "There is no temp folder to write to."
    try:
        if folder:
            host.write_temp_file(folder)
    except OSError as error:
        cause = error.strerror or type(error).__name__
    details = Details(folder=folder and host.tilde(folder), cause=cause)
    yield observed(families.WRITE, not cause, details=details)
