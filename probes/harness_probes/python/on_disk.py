"""Works out from files alone what an interpreter would say of itself, following its start-up rules."""

from __future__ import annotations

import posixpath
import re

from harness_probes.host import MIB, Host
from harness_probes.model import Unverified
from harness_probes.python.installation import Installation

_STDLIB_NAME = re.compile(r"(python|pypy)(\d\.\d+)t?")
_BINARY_LIMIT = 64 * MIB


def read_installation(host: Host, executable: str) -> Installation:
    binary = host.realpath(executable)
    if (host.head(binary, 2) or b"#!") == b"#!":
        raise _cannot_read(executable, "is missing, or is a script such as a version manager's shim")
    venv, config = _venv_config(host, executable)
    base_folder = (
        host.realpath(host.slashed(config["home"])) if "home" in config else posixpath.dirname(binary)
    )
    # A venv made with --copies holds a real binary, whose name says nothing of the version.
    wanted = _wanted_version(binary, config)
    found = _find_stdlib(host, posixpath.dirname(binary), wanted) or _find_stdlib(host, base_folder, wanted)
    if not found:
        raise _cannot_read(executable, "has no standard library where one is expected")
    prefix, stdlib = found

    sites = _site_folders(host, venv, stdlib) if venv else []
    if not venv or config.get("include-system-site-packages", "true").lower() == "true":
        sites += _user_site(host, stdlib) + _site_folders(host, prefix, stdlib, system=True)
    search_path = [entry for entry in host.path_list("PYTHONPATH") if entry.startswith("/") or host.process]
    search_path.append(stdlib)
    for site in sites:
        search_path += [site, *_pth_entries(host, site)]
    implementation = "PyPy" if "/pypy" in stdlib else "CPython"
    return Installation(
        executable, _version(host, binary, prefix, stdlib), implementation, search_path, False
    )


def _cannot_read(executable: str, why: str) -> Unverified:
    return Unverified(
        f"{executable} {why}, so its environment cannot be read from disk. Use --python or --image."
    )


def _venv_config(host: Host, executable: str) -> tuple[str | None, dict[str, str]]:
    folder = posixpath.dirname(executable)
    for prefix in (folder, posixpath.dirname(folder)):
        text = host.text(f"{prefix}/pyvenv.cfg")
        if text:
            pairs = (line.partition("=") for line in text.splitlines())
            return prefix, {key.strip().lower(): value.strip() for key, _, value in pairs}
    return None, {}


def _wanted_version(binary: str, config: dict[str, str]) -> str | None:
    for hint in (posixpath.basename(binary), config.get("version", ""), config.get("version_info", "")):
        match = re.search(r"\d\.\d+", hint)
        if match:
            return match[0]
    return None


def _find_stdlib(host: Host, folder: str, wanted: str | None) -> tuple[str, str] | None:
    """The prefix and standard library folder, found as Python finds them: by `os.py` in a parent."""
    for prefix in (folder, posixpath.dirname(folder), posixpath.dirname(posixpath.dirname(folder))):
        prefix = prefix.rstrip("/")
        candidates = [f"{prefix}/Lib"] if host.windows else []
        for lib in ("lib", "lib64"):
            matches = filter(None, map(_STDLIB_NAME.fullmatch, host.names(f"{prefix}/{lib}")))
            candidates += [f"{prefix}/{lib}/{match[0]}" for match in matches if wanted in (None, match[2])]
        found = [each for each in candidates if host.exists(f"{each}/os.py") or host.exists(f"{each}/os.pyc")]
        if len({posixpath.basename(each) for each in found}) == 1:
            return prefix, found[0]
    return None


def _site_folders(host: Host, prefix: str, stdlib: str, system: bool = False) -> list[str]:
    if host.windows:
        return [f"{prefix}/Lib/site-packages"]
    name = posixpath.basename(stdlib)
    # Debian and Fedora patch the site module to look in more places.
    site_module = host.text(f"{stdlib}/site.py") if system else ""
    if "dist-packages" in site_module:
        return [
            f"{prefix}/{each}/dist-packages" for each in (f"local/lib/{name}", "lib/python3", f"lib/{name}")
        ]
    prefixes = [f"{prefix}/local", prefix] if "RPM_BUILD_ROOT" in site_module else [prefix]
    libs = ("lib64", "lib") if "/lib64/" in stdlib else ("lib",)
    return [f"{each}/{lib}/{name}/site-packages" for each in prefixes for lib in libs]


def _user_site(host: Host, stdlib: str) -> list[str]:
    if host.env.get("PYTHONNOUSERSITE"):
        return []
    if host.process and host.process.system != "Linux":
        raise Unverified("Outside Linux, only an isolated venv can be read from disk. Use --python.")
    base = host.env.get("PYTHONUSERBASE") or (host.home and f"{host.home}/.local")
    return [f"{base}/lib/{posixpath.basename(stdlib)}/site-packages"] if base else []


def _pth_entries(host: Host, site: str) -> list[str]:
    entries = []
    for name in host.names(site):
        if name.endswith(".pth") and not name.startswith("."):
            entries += pth_folders(host, f"{site}/{name}")
    return entries


def pth_folders(host: Host, pth_file: str) -> list[str]:
    """The folders that a .pth file adds. Its `import` lines are code, and are never run."""
    lines = (host.slashed(line.rstrip()) for line in host.text(pth_file).splitlines())
    paths = [line for line in lines if line and not line.startswith(("#", "import ", "import\t"))]
    site = posixpath.dirname(pth_file)
    return [path if path[1:2] == ":" else posixpath.normpath(posixpath.join(site, path)) for path in paths]


def _version(host: Host, binary: str, prefix: str, stdlib: str) -> str | None:
    name = posixpath.basename(stdlib)
    for header in (f"{prefix}/include/{name}/patchlevel.h", f"{prefix}/include/patchlevel.h"):
        defined = re.search(r'#define\s+PY_VERSION\s+"([^"]+)"', host.text(header))
        if defined:
            return defined[1]
    # With no headers, the version is still a C string in the program or its shared library.
    # pyvenv.cfg is not asked: it goes stale when the base interpreter is upgraded.
    minor = _STDLIB_NAME.fullmatch(name)
    if not minor:
        return None
    pattern = re.escape(minor[2]).encode() + rb"\.\d{1,2}(?:(?:a|b|rc)\d)?\+?(?=\0)"
    for path in (binary, f"{posixpath.dirname(stdlib)}/lib{name}.so.1.0", f"{prefix}/lib/lib{name}.dylib"):
        versions = set(re.findall(pattern, host.head(path, _BINARY_LIMIT) or b""))
        if len(versions) == 1:
            return str(versions.pop().decode())
    return None
