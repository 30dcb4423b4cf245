"""Versions of well-known programs, by asking each. Only those on this list, or named by a policy, are run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.executables.finding import which
from harness_probes.model import Finding, Findings, observed, unverified
from harness_probes.system.details import ProgramDetails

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
_ASIDE = r"^(?:Picked up|NOTE:)|(?i:warn|deprecat|^\[[\w/@-]+@\d|^\s*(?:built|compiled) (?:with|by|against))"
_VERSION = r"(\d+(?:\.\d+)+|\b\d+(?=alpha|beta|rc))(?:[-.~]?((?i:alpha|beta|rc|dev|pre|preview|nightly|snapshot|ea)(?![A-Za-z])(?:\.?\d+)?|[ab]\d+\b))?"


_FLAGS = {name: flag for flag, names in _ASKED_WITH.items() for name in names.split()}
# For one that a policy names. Any other is asked with --version.
_MORE_FLAGS = {
    "go": "version",
    "helm": "version",
    "kubectl": "version --client",
    "mawk": "-W version",
    "ssh": "-V",
    "tmux": "-V",
    "unzip": "-v",
    "zip": "-v",
    "ffprobe": "-version",
}


def probe(host: ActiveHost) -> Findings:
    yield from filter(None, (version_of(host, families.PROGRAM_VERSION + name, name) for name in _FLAGS))


def version_of(
    host: ActiveHost, id: str, name: str, folders: list[str] | None = None, env: dict[str, str] | None = None
) -> Finding | None:
    path = which(host, f"{name}.exe" if host.windows else name, folders or host.program_folders)
    if not path or (host.live().system == "Darwin" and path in _MACOS_STUBS):
        return None
    real_name = host.realpath(path).rpartition("/")[2]  # awk may be mawk
    flags = _FLAGS.get(name) or _MORE_FLAGS.get(name) or _MORE_FLAGS.get(real_name, "--version")
    return _version(host, id, [path, *flags.split()], env)


def _version(host: ActiveHost, id: str, command: list[str], env: dict[str, str] | None) -> Finding:
    try:
        done = host.run(command, _SECONDS, apart=True, env=env)
    except OSError as error:
        return unverified(id, f"{command[0]} did not start ({error.strerror}). Reinstall it.")
    name = re.split(r"[/\\]", command[0])[-1].lower()
    version = _version_in(done.output, name) or _version_in(done.errors, name)
    if done.exit_code != 0 or not version:
        return unverified(id, f"`{' '.join(command)}` gave no version. Run it there to see why.")
    return observed(id, version[1], details=ProgramDetails(preRelease=version[2]))


def _version_in(text: str, program: str) -> re.Match[str] | None:
    # Java repeats its options from the environment before it answers.
    lines = [each for each in text[:4000].splitlines() if not re.search(_ASIDE, each)]
    # A program may print its own path or an address, whose folders have numbers too.
    lines = [re.sub(r"(?<![^\s(<])(?:/\S*/|\w+://\S*)", "", each) for each in lines]
    # Where it says "NAME version", no other line has the answer.
    lines = [each for each in lines if each.lower().startswith(f"{program} version ")] or lines
    own = rf"(?i)(?<![\w.-]){re.escape(program)}:? (?:version:? )?v?\d.*"
    named = sorted(filter(None, (re.search(own, each) for each in lines)), key=lambda each: each.start() > 0)
    # A library's banner may come before the line that is nothing but a version.
    alone = [each for each in lines if re.fullmatch(rf"v?{_VERSION}", each.strip())]
    return re.search(_VERSION, "\n".join([*(each[0] for each in named), *alone, *lines]))
