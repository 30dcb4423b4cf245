"""Works out from files alone what an interpreter would say of itself, following its start-up rules."""

from __future__ import annotations

import posixpath
import re

from harness_probes.executables.finding import obstacle
from harness_probes.hosts.files import MIB, READ
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Unverified
from harness_probes.python.installation import Choice, Installation
from harness_probes.python.site_hooks import SearchPath

_STDLIB_NAME = re.compile(r"(python|pypy)(\d\.\d+)t?")
_BINARY_LIMIT = 64 * MIB


def read_installation(host: Host, choice: Choice) -> Installation:
    executable = choice.executable
    if "/" not in executable or not host.is_file(executable):
        return Installation(choice, None, "", [], obstacle=_why_missing(host, executable))
    binary = host.realpath(executable)
    if host.head(binary, 2) == b"#!":
        raise _cannot_read(executable, "is a script, such as a version manager's shim")
    venv, config = _venv_config(host, executable)
    base_folder = (
        host.realpath(host.slashed(config["home"])) if "home" in config else posixpath.dirname(binary)
    )
    # A venv made with --copies holds a real binary, whose name says nothing of the version.
    wanted = _wanted_version(binary, config)
    found = _find_stdlib(host, posixpath.dirname(binary), wanted) or _find_stdlib(host, base_folder, wanted)
    moved_to = host.slashed(host.env.get("PYTHONHOME", "")).partition(":" if not host.windows else ";")[0]
    if moved_to:
        found = _find_stdlib(host, moved_to, wanted, levels=1)
        if not found:
            return Installation(choice, None, "", [], obstacle="PYTHONHOME holds no standard library for it.")
    if not found:
        raise _cannot_read(executable, "has no standard library where one is expected")
    prefix, stdlib = found

    name = posixpath.basename(stdlib)
    binaries = [
        binary,
        f"{posixpath.dirname(stdlib)}/lib{name}.so.1.0",
        f"{prefix}/lib/lib{name}.dylib",
        f"{prefix}/Python",
        f"{prefix}/Python3",
    ]
    version = _version(host, prefix, name, tuple(binaries))
    named = [
        posixpath.join(host.working_folder or "/", each) if each[1:2] != ":" else each
        for each in host.path_list("PYTHONPATH")
        if "-E" not in choice.switches
    ]
    compiled = f"{prefix}/DLLs" if host.windows else f"{stdlib}/lib-dynload"
    search = SearchPath(host, [*choice.folders, *named, stdlib, compiled])
    is_isolated = bool(venv) and config.get("include-system-site-packages", "true").lower() != "true"
    sites = _site_folders(host, venv, stdlib) if venv else []
    if not is_isolated:
        sites += [] if "-s" in choice.switches else _user_site(host, stdlib, version)
        sites += _site_folders(host, prefix, stdlib, system=True)
    for site in [] if "-S" in choice.switches else sites:
        search.add_site(site)
    for module in ("sitecustomize",) if is_isolated else ("sitecustomize", "usercustomize"):
        search.customize(module)
    relative = [] if host.process else [each for each in named if each not in host.path_list("PYTHONPATH")]
    return Installation(
        choice,
        version,
        "PyPy" if "/pypy" in stdlib else "CPython",
        search.folders,
        obstacle=_why_it_would_not_start(host, executable, venv, stdlib),
        may_not_start=_if_moved(host, prefix, base_folder, wanted),
        doubts=search.doubts,
        later_folders=[*choice.folders, *relative, *search.added_by_code],
        binaries=binaries,
    )


def _if_moved(host: Host, prefix: str, home: str, wanted: str | None) -> str | None:
    """A venv's Python looks under `home`, and then where it was built to be, which is known only of a system's own."""
    if (
        host.process
        or prefix in ("/usr", "/usr/local")
        or "PYTHONHOME" in host.env
        or _find_stdlib(host, home, wanted)
    ):
        return None
    return (
        f"Its pyvenv.cfg names {home}, which has no standard library for it. Use --image to see if it starts."
    )


def _why_missing(host: Host, executable: str) -> str:
    if "/" not in executable:
        return f"There is no {executable} on PATH."
    if host.is_link(executable):
        return f"{executable} is a link to {host.realpath(executable)}, which is not there."
    return f"{executable} is not there."


def _why_it_would_not_start(host: Host, executable: str, venv: str | None, stdlib: str) -> str | None:
    if host.user and host.uid is None:
        return f"The image's user {host.user} is not in its /etc/passwd."
    if not host.is_executable(executable):
        return f"{executable} is not executable."
    found = None if host.windows else obstacle(host, executable, with_libraries=True)
    if found:
        return found.note
    codecs = next(filter(host.exists, (f"{stdlib}/encodings/__init__.py{end}" for end in ("", "c"))), None)
    # A standard library that is zipped has no site module here either.
    if codecs is None and host.exists(f"{stdlib}/site.py"):
        return f"{stdlib}/encodings is not there."
    needed = [path for path in (codecs, venv and f"{venv}/pyvenv.cfg") if path and host.denies(path, READ)]
    return f"The user {host.user_name} may not read {needed[0]}." if needed else None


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


def _find_stdlib(host: Host, folder: str, wanted: str | None, levels: int = 3) -> tuple[str, str] | None:
    """The prefix and standard library folder, found as Python finds them: by `os.py` in a parent."""
    for prefix in (folder, posixpath.dirname(folder), posixpath.dirname(posixpath.dirname(folder)))[:levels]:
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
    if "/Cellar/" in prefix:
        # Homebrew links the framework's own folder to this one.
        return [f"{prefix.partition('/Cellar/')[0]}/lib/{name}/site-packages"]
    if "dist-packages" in site_module:
        return [
            f"{prefix}/{each}/dist-packages" for each in (f"local/lib/{name}", "lib/python3", f"lib/{name}")
        ]
    prefixes = [f"{prefix}/local", prefix] if "RPM_BUILD_ROOT" in site_module else [prefix]
    libs = ("lib64", "lib") if "/lib64/" in stdlib else ("lib",)
    return [f"{each}/{lib}/{name}/site-packages" for each in prefixes for lib in libs]


def _user_site(host: Host, stdlib: str, version: str | None) -> list[str]:
    """As in the standard library's site module."""
    if host.env.get("PYTHONNOUSERSITE"):
        return []
    base, name = host.slashed(host.env.get("PYTHONUSERBASE", "")), posixpath.basename(stdlib)
    if host.windows:
        if version is None:
            raise _cannot_read(stdlib, "is of a Python whose version is not on disk")
        base = base or f"{host.slashed(host.env.get('APPDATA', '')) or host.home}/Python"
        return [f"{base}/Python{''.join(version.split('.')[:2])}{_windows_build(stdlib)}/site-packages"]
    if ".framework/" in stdlib:
        base = base or f"{host.home}/Library/Python/{name[len('python') :]}"
        return [f"{base}/lib/python/site-packages"]
    # An engine gives a user who is not in /etc/passwd the root folder as a home.
    base = base or (f"{host.home or ''}/.local" if host.home or host.user else "")
    return [f"{base}/lib/{name}/site-packages"] if base else []


def _windows_build(stdlib: str) -> str:
    """The installer names the folder of a 32-bit or Arm build as the site module names its user folder."""
    build = re.search(r"(-32|-arm64)/Lib$", stdlib)
    return build[1] if build else ""


@once_per_host
def _version(host: Host, prefix: str, stdlib_name: str, binaries: tuple[str, ...]) -> str | None:
    for header in (f"{prefix}/include/{stdlib_name}/patchlevel.h", f"{prefix}/include/patchlevel.h"):
        defined = re.search(r'#define\s+PY_VERSION\s+"(\d\.\d+\.[^"]+)"', host.text(header))
        if defined:
            return defined[1]
    # With no headers, the version is still a C string in the program or its shared library.
    # pyvenv.cfg is not asked: it goes stale when the base interpreter is upgraded.
    minor = _STDLIB_NAME.fullmatch(stdlib_name)
    if not minor:
        return None
    pattern = re.escape(minor[2]).encode() + rb"\.\d{1,2}(?:(?:a|b|rc)\d)?\+?(?=\0)"
    for path in binaries:
        versions = set(re.findall(pattern, host.head(path, _BINARY_LIMIT) or b""))
        if len(versions) == 1:
            return str(versions.pop().decode())
    return None
