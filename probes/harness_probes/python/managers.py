"""Where uv, Poetry, conda, pyenv and macOS keep the Python that their commands start."""

from __future__ import annotations

import posixpath
import re
from itertools import takewhile
from typing import Iterator, Mapping, Sequence

from harness_probes.executables.finding import which
from harness_probes.hosts.files import WRITE
from harness_probes.hosts.passive import Host
from harness_probes.survey import is_surveyed, survey

_APPLES_PYTHONS = ("/Applications/Xcode.app/Contents/Developer", "/Library/Developer/CommandLineTools")
# Where each keeps a project's venv, if that is not in the project.
_SHARED_VENVS = {"poetry": "/pypoetry/virtualenvs/", "pipenv": "/share/virtualenvs/", "pdm": "/pdm/venvs/"}


def environment_of(
    host: Host, program: str, arguments: list[str], variables: Mapping[str, str], folder: str
) -> str | None:
    """The prefix that a command such as `uv run` or `conda activate` selects."""
    if program in ("conda", "mamba", "micromamba") and {"run", "activate"} & set(arguments[:3]):
        after = arguments[arguments.index("activate") + 1 :] if "activate" in arguments[:3] else []
        name = _option(arguments, "-n", "--name", "-p", "--prefix") or "".join(after[-1:]) or "base"
        return conda_prefix(host, name, variables)
    if "run" not in arguments or program not in ("uv", *_SHARED_VENVS):
        return None
    if variables.get("VIRTUAL_ENV") and (program != "uv" or "--active" in arguments):
        return variables["VIRTUAL_ENV"]
    if program == "uv" and variables.get("UV_PROJECT_ENVIRONMENT"):
        return posixpath.join(folder, variables["UV_PROJECT_ENVIRONMENT"])
    project = posixpath.normpath(
        posixpath.join(folder, _option(arguments, "--directory", "--project") or ".")
    )
    venvs = [posixpath.join(each, ".venv") for each in upwards(project)]
    if program in _SHARED_VENVS and is_surveyed(host):
        sites = [each for each in survey(host).python_folders if _SHARED_VENVS[program] in each]
        venvs += [each.rpartition("/lib/")[0] for each in sites]
    return next((each for each in venvs if host.is_visible(f"{each}/pyvenv.cfg")), None)


def plain_command(program: str, words: list[str], variables: Mapping[str, str]) -> list[str]:
    """What follows `run`, if it is surely a command that has to be there already."""
    switches = [*takewhile(("--no-sync", "--frozen", "--locked", "--no-dev", "--").__contains__, words)]
    command = words[len(switches) :]
    if not command or command[0].startswith("-") or program in ("pdm", "pipenv"):
        return []
    if command[0].endswith(".py") and program == "uv":
        return ["python", *command]
    return command if program != "uv" or "--no-sync" in switches or variables.get("UV_NO_SYNC") else []


def fault_of_uvs_cache(host: Host, arguments: list[str], variables: Mapping[str, str], folder: str) -> str:
    """uv stops before anything else if it cannot write there."""
    if {"-n", "--no-cache", "--cache-dir"} & set(arguments) or variables.get("UV_NO_CACHE"):
        return ""
    cache = (
        variables.get("UV_CACHE_DIR")
        or f"{variables.get('XDG_CACHE_HOME') or variables['HOME'] + '/.cache'}/uv"
    )
    nearest = next(filter(host.is_visible, upwards(posixpath.join(folder, cache))))
    return (
        f"The user {host.user_name} may not write uv's cache in {nearest}."
        if host.denies(nearest, WRITE)
        else ""
    )


def conda_prefix(host: Host, name: str, variables: Mapping[str, str]) -> str | None:
    if "/" in name:
        return name
    prefixes = survey(host).conda_prefixes if is_surveyed(host) else []
    if name == "base":
        bases = [each for each in prefixes if "/envs/" not in each]
        return variables.get("MAMBA_ROOT_PREFIX") or (bases[0] if bases else None)
    return next((each for each in prefixes if each.endswith(f"/envs/{name}")), None)


def behind_pyenvs_shim(
    host: Host, path: str, variables: Mapping[str, str], folder: str, search: Sequence[str]
) -> str | None:
    """The program that the shim would start: that of the first selected version which has one of this name."""
    root = re.search(r'(?m)^export PYENV_ROOT="(.*)"', host.text(path)) if "/shims/" in path else None
    if root is None:
        return None
    shims, name = posixpath.split(path)
    files = [*(posixpath.join(each, ".python-version") for each in upwards(folder)), f"{root[1]}/version"]
    from_file = next((host.text(each) for each in files if host.is_visible(each)), "")
    selected = variables.get("PYENV_VERSION", "").replace(":", " ") or re.sub("#.*", "", from_file)
    installed = sorted(
        host.names(f"{root[1]}/versions"), key=lambda each: [*map(int, re.findall(r"\d{1,9}", each))]
    )
    for version in [*selected.split(), "system"]:
        # 3.12 stands for the newest 3.12.x.
        newest = [each for each in installed if re.fullmatch(rf"{re.escape(version)}(\.\d+)*", each)][-1:]
        folders = [
            f"{root[1]}/versions/{each}/bin" for each in ([version] if version in installed else newest)
        ]
        if version == "system":
            folders = [each for each in search if each != shims]
        elif not folders:
            return (
                f"{root[1]}/versions/{version}/bin/{name}"  # pyenv stops at a version that is not installed
            )
        found = which(host, name, folders)
        if found:
            return found
    return None


def behind_apples_stub(host: Host, path: str | None) -> str | None:
    if path != "/usr/bin/python3" or not host.process or host.process.system != "Darwin":
        return path
    return which(host, "python3", [f"{each}/usr/bin" for each in _APPLES_PYTHONS])


def _option(arguments: list[str], *names: str) -> str | None:
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return next((value for name, value in zip(words, words[1:]) if name in names), None)


def upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != posixpath.dirname(folder):
        folder = posixpath.dirname(folder)
        yield folder
