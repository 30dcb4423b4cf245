"""Operating system, architecture, C library and distribution."""

from __future__ import annotations

import re

from harness_probes import families
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import NEEDS_PROCESS, Host
from harness_probes.model import Finding, Findings, not_visible, observed, unverified

# ELF e_machine numbers, with the names that uname gives them.
_ELF_MACHINES = {
    3: "i686",
    21: "ppc64le",
    22: "s390x",
    40: "armv7l",
    62: "x86_64",
    183: "aarch64",
    243: "riscv64",
}
_LIBRARY_FOLDERS = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")


def probe(host: Host) -> Findings:
    if host.process:
        system, machine = host.process.system, host.process.machine
    else:
        machine = _elf_machine(host)
        system = "Linux" if machine or _os_release(host) else ""
    yield observed(families.OS, system) if system else not_visible(families.OS, NEEDS_PROCESS)
    yield (
        observed(families.ARCHITECTURE, machine)
        if machine
        else not_visible(families.ARCHITECTURE, NEEDS_PROCESS)
    )
    if host.process:
        host.linux()
    yield _distribution(host)
    yield _libc(host)


def parse_os_release(text: str) -> dict[str, str]:
    pairs = (line.strip().partition("=") for line in text.splitlines())
    return {key: value.strip("\"'") for key, equals, value in pairs if equals}


def _os_release(host: Host) -> dict[str, str]:
    return parse_os_release(host.text("/etc/os-release") or host.text("/usr/lib/os-release"))


def _distribution(host: Host) -> Finding:
    release = _os_release(host)
    if not release:
        return not_visible(families.DISTRIBUTION, "There is no os-release file. Ask whoever built the image.")
    name = f"{release.get('ID', 'linux')} {release.get('VERSION_ID', '')}".strip()
    return observed(families.DISTRIBUTION, name, name=release.get("PRETTY_NAME"))


def _libc(host: Host) -> Finding:
    running = host.process and host.process.glibc()
    if running:
        return observed(families.LIBC, running)
    triplets = [name for name in host.names("/usr/lib") + host.names("/lib") if "-linux-gnu" in name]
    # A multi-arch system has a C library for each architecture, all of one version.
    folders = [*_LIBRARY_FOLDERS, *(f"{lib}/{name}" for name in triplets for lib in ("/lib", "/usr/lib"))]
    for folder in [] if host.process else folders:
        banner = re.search(rb"release version (\d+\.\d+)", host.head(f"{folder}/libc.so.6", 16 * MIB) or b"")
        if banner:
            return observed(families.LIBC, f"glibc {banner[1].decode()}")
    if any(name.startswith("ld-musl-") for name in host.names("/lib")):
        return observed(families.LIBC, "musl")
    return unverified(families.LIBC, "Neither glibc nor musl was found. The programs there may be static.")


def _elf_machine(host: Host) -> str:
    """The architecture of the first real program to be found."""
    for folder in ("/bin", *host.program_folders):
        for name in ("sh", *host.names(folder)[:20]):
            if host.is_executable(f"{folder}/{name}"):
                header = host.head(f"{folder}/{name}", 20) or b""
                if len(header) == 20 and header.startswith(b"\x7fELF"):
                    number = int.from_bytes(header[18:], "little" if header[5] == 1 else "big")
                    return _ELF_MACHINES.get(number, "")
    return ""
