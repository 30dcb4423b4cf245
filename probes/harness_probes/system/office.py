"""The parts of LibreOffice. Its program is packaged apart from them, and converts nothing without them."""

from __future__ import annotations

import posixpath

from harness_probes import families
from harness_probes.executables.finding import which
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Unverified, observed

_LIBRARIES = {"writer": "swlo", "calc": "sclo", "impress": "sdlo"}


def probe(host: Host) -> Findings:
    names = ("soffice", "libreoffice", "soffice.exe")
    program = next(filter(None, (which(host, name, host.program_folders) for name in names)), None)
    if program is None:
        if host.declared_env is None and any(
            host.names(f"/opt/{each}/program") for each in host.names("/opt")
        ):
            raise Unverified(
                "LibreOffice may be under /opt, and a bare root has no PATH. Use an image archive."
            )
        return
    folder = posixpath.dirname(host.realpath(program))
    files = {*host.names(folder), *host.names(f"{folder}/../Frameworks")}
    if not files & {"soffice.bin", "libsofficeapp.dylib", "libmergedlo.dylib"}:
        raise Unverified(f"{program} starts a LibreOffice that lies elsewhere. Convert a file to try it.")
    # Impress shares its library with Draw, and has settings of its own.
    has_impress = any(
        host.exists(f"{folder}/../{each}/registry/impress.xcd") for each in ("share", "Resources")
    )
    for part, library in _LIBRARIES.items():
        if files & {f"lib{library}.so", f"lib{library}.dylib", f"{library}.dll"} and (
            part != "impress" or has_impress
        ):
            yield observed(families.OFFICE_PART + part, True)
