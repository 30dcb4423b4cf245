"""Versions of well-known programs, by asking each. Only those on this list are ever run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.model import Finding, Findings, observed, unverified

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

# Launchers that may download a toolchain on first use, such as go, rustc and dotnet, are left out.
_ASKED_WITH = {
    "--version": "bash curl gcc git gs jq make node pandoc perl ruby soffice sqlite3 tesseract wget",
    "-version": "ffmpeg java",
    "version": "openssl",
    "-v": "pdftotext",
    "-V": "dot",
}
# Without the developer tools, running one of these opens a dialog that offers to install them.
_MACOS_STUBS = ("/usr/bin/gcc", "/usr/bin/git", "/usr/bin/java", "/usr/bin/make")
_SECONDS = 10


def probe(host: ActiveHost) -> Findings:
    for flag, names in _ASKED_WITH.items():
        for name in names.split():
            paths = (f"{folder}/{name}{'.exe' if host.windows else ''}" for folder in host.program_folders)
            path = next((each for each in paths if host.is_visible(each) and host.is_executable(each)), None)
            if path and not (host.live().system == "Darwin" and path in _MACOS_STUBS):
                yield _version(host, families.PROGRAM_VERSION + name, [path, flag])


def _version(host: ActiveHost, id: str, command: list[str]) -> Finding:
    try:
        done = host.run(command, _SECONDS)
    except OSError as error:
        return unverified(id, f"{command[0]} did not start ({error.strerror}). Reinstall it.")
    # Java repeats its options from the environment before it answers.
    answer = re.sub(r"(?m)^(?:Picked up|NOTE:|.*[Ww]arning).*", "", done.output[:4000])
    version = re.search(r"\d+(?:\.\d+)+", answer)
    if done.exit_code != 0 or not version:
        return unverified(id, f"`{' '.join(command)}` gave no version. Run it there to see why.")
    return observed(id, version[0])
