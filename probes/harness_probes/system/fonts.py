"""Font files in the folders where programs look for them."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed

_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts")
_IN_HOME = (".fonts", ".local/share/fonts", "Library/Fonts", "AppData/Local/Microsoft/Windows/Fonts")
_EXTENSIONS = (".ttf", ".otf", ".ttc", ".otc", ".pfb")


def probe(host: Host) -> Findings:
    pending = [*host.unix_folders(*_FOLDERS), *(f"{host.home}/{each}" for each in _IN_HOME if host.home)]
    pending += [f"{host.slashed(host.env.get('WINDIR', 'C:/Windows'))}/Fonts"] if host.windows else []
    seen = set()
    while pending:
        folder = pending.pop()
        try:
            names = host.names(folder)
            if not names or host.realpath(folder) in seen:
                continue
            seen.add(host.realpath(folder))
            for name in names:
                if not name.lower().endswith(_EXTENSIONS):
                    pending.append(f"{folder}/{name}")
                elif host.is_file(f"{folder}/{name}"):
                    yield observed(families.FONT + name, True)
        except OSError as error:
            yield host.unreadable(error)
