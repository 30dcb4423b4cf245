"""Where files can go, judged by permissions alone. `tempfile.gettempdir()` would write a file."""

from __future__ import annotations

from contextlib import suppress

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, not_visible, observed
from harness_probes.runtime.details import TempFolderDetails


def probe(host: Host) -> Findings:
    process = host.live()
    temp = temp_folder(host)
    working = host.working_folder
    yield observed(
        families.TEMP_FOLDER,
        temp is not None,
        details=TempFolderDetails(
            cause=None if temp else "No temp folder exists that this user may write to.",
            mayWriteWorkingFolder=bool(not temp and working and process.may_write(working)),
        ),
        path=temp and host.tilde(temp),
        workingFolder=working and host.tilde(working),
    )
    read_only = process.is_read_only("/")
    if read_only is None:
        yield not_visible(families.READ_ONLY_ROOT, "Windows has no single root. Use --active-safe.")
    else:
        yield observed(families.READ_ONLY_ROOT, read_only)


def temp_folder(host: Host) -> str | None:
    named = [host.slashed(host.env.get(variable, "")) for variable in ("TMPDIR", "TEMP", "TMP")]
    usual = [f"{host.home}/AppData/Local/Temp"] if host.windows else ["/tmp", "/var/tmp", "/usr/tmp"]
    for folder in filter(None, named + usual):
        with suppress(OSError):
            if host.is_dir(folder) and host.live().may_write(folder):
                return folder
    return None
