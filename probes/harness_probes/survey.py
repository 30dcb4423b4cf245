"""One walk over a whole image or root, for the places where packages, programs, skills and settings lie."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Gap, NotVisible

NOT_SEARCHED = "A running sandbox is not searched for other installations. Use --root or --image for that."
SITE_FOLDERS = ("site-packages", "dist-packages")
PYTHON_METADATA = (".dist-info", ".egg-info", ".egg", ".egg-link")

KERNEL_FOLDERS = ("proc", "sys", "dev")
_SETTINGS = (".json", ".jsonc", ".toml", ".yaml", ".yml", ".code-workspace")
# npm's and Debian's global folders, and those of yarn, bun and pnpm.
_GLOBAL_NPM = re.compile(
    r"/lib(?:64)?/node_modules(?:_\d+)?$|^/usr/(?:share|lib(?:/[^/]+)?)/nodejs$|/global/(?:v?\d+/)?node_modules$"
)
# uv keeps each wheel unpacked in its cache, and each source that it built.
_UV_CACHE = re.compile(r"/(?:archive-v\d+/[^/]+|(?:sdists|git|builds|built-wheels)-v\d+)$")
# virtualenv keeps pip and setuptools unpacked, to copy them into new environments.
_VIRTUALENV_CACHE = "/virtualenv/wheel"


class Survey(NamedTuple):
    python_folders: list[str]  # those that hold installed packages
    conda_prefixes: list[str]
    npm_folders: list[str]
    program_folders: list[str]  # those named bin or sbin
    skill_files: list[str]
    command_files: list[str]  # Claude loads each as a skill
    settings_files: list[str]  # JSON, TOML, YAML, and the definitions of subagents
    gaps: list[Gap]


def is_surveyed(host: Host) -> bool:
    """Only files that are read from outside are searched whole. A running sandbox may have any disk mounted."""
    return host.process is None


@once_per_host
def survey(host: Host) -> Survey:
    if not is_surveyed(host):
        raise NotVisible(NOT_SEARCHED)
    from harness_probes.hosts.directory import FileTreeHost

    assert isinstance(host, FileTreeHost)
    found = Survey([], [], [], [], [], [], [], [])
    vendoring = "\0"  # the installed package that the walk is inside
    for listing in host.walk():
        if isinstance(listing, OSError):
            found.gaps.append(host.unreadable(listing))
            continue
        path, folders, others = listing
        parent, _, name = path.rpartition("/")
        if not path:
            folders[:] = [each for each in folders if each not in KERNEL_FOLDERS]
        elif _is_cached(host, path, folders, others):
            folders.clear()
            continue
        found.skill_files.extend(f"{path}/{each}" for each in others if each.lower() == "skill.md")
        if name in ("skills", "skill"):  # the walk follows no link, and a harness does
            found.skill_files.extend(filter(host.is_visible, (f"{path}/{each}/SKILL.md" for each in others)))
        found.settings_files.extend(f"{path}/{each}" for each in others if each.endswith(_SETTINGS))
        if "/.claude/commands/" in f"{path}/":
            found.command_files.extend(f"{path}/{each}" for each in others if each.endswith(".md"))
        if "/agents/" in f"{path}/":
            found.settings_files.extend(f"{path}/{each}" for each in others if each.endswith(".md"))
        if parent in found.python_folders and ("__init__.py" in others or "__init__.pyc" in others):
            vendoring = f"{path}/"
        # As for pip, what a package carries inside itself is not installed.
        has_metadata = any(each.endswith(PYTHON_METADATA) for each in (*folders, *others))
        if name in SITE_FOLDERS or (has_metadata and not f"{path}/".startswith(vendoring)):
            found.python_folders.append(path)
        if name == "conda-meta":
            found.conda_prefixes.append(parent or "/")
        elif name in ("bin", "sbin"):
            found.program_folders.append(path)
        elif name.startswith("node") and _GLOBAL_NPM.search(path) and "/node_modules/" not in path:
            found.npm_folders.append(path)
    return found


def _is_cached(host: Host, path: str, folders: list[str], others: list[str]) -> bool:
    """An installer's cache outlives an uninstall, and nothing runs from it. uvx keeps whole venvs there."""
    if "info" in folders and host.is_visible(f"{path}/info/index.json"):
        return "conda-meta" not in folders
    if path.endswith(_VIRTUALENV_CACHE):
        return True
    return "-v" in path and bool(_UV_CACHE.search(path)) and "pyvenv.cfg" not in others
