"""After `pipx install`, a plain capture reads the user's own Python from disk."""

import pytest

from tests.support.cli import values
from tests.support.files import Program, Symlink, distribution, look, make_host, write_tree
from tests.support.roots import python

HEADER = '#define PY_VERSION "3.12.4"'


def windows(prefix):
    files = {"python.exe": Program(b"MZ"), "Lib/os.py": "", "include/patchlevel.h": HEADER}
    return {f"{prefix}/{name}": each for name, each in files.items()} | distribution(
        "system", "1", folder=f"{prefix}/Lib/site-packages"
    )


def framework(prefix, site=None):
    site = site or f"{prefix}/lib/python3.12/site-packages"
    return python(prefix) | distribution("system", "1", folder=site)


ON_WINDOWS = windows("Python312") | distribution(
    "mine", "2", folder="u/Roaming/Python/Python312/site-packages"
)
ON_MACOS = distribution("mine", "2", folder="u/Library/Python/3.12/lib/python/site-packages")
BREWED = "opt/homebrew/Cellar/python@3.12/3.12.4/Frameworks/Python.framework/Versions/3.12"
APPLES = "Library/Developer/CommandLineTools/Library/Frameworks/Python3.framework/Versions/3.12"
SHIM = Program(b'#!/usr/bin/env bash\nexport PYENV_ROOT="/u/.pyenv"\n')
CASES = {
    "windows": ("Windows", "/Python312", ON_WINDOWS),
    "store-alias": (
        "Windows",
        "/WindowsApps;/Python312",
        ON_WINDOWS | {"WindowsApps/python.exe": Program(b"")},
    ),
    "py-launcher": ("Windows", "/Windows", ON_WINDOWS),
    "homebrew": (
        "Darwin",
        "/opt/homebrew/bin",
        framework(BREWED, "opt/homebrew/lib/python3.12/site-packages")
        | ON_MACOS
        | {"opt/homebrew/bin/python3": Symlink(f"/{BREWED}/bin/python3")},
    ),
    "apples-stub": (
        "Darwin",
        "/usr/bin",
        framework(APPLES)
        | ON_MACOS
        | {
            "usr/bin/python3": Program(b"stub"),
            "Library/Developer/CommandLineTools/usr/bin/python3": Symlink(f"/{APPLES}/bin/python3"),
        },
    ),
    "pyenv": (
        "Linux",
        "/u/.pyenv/shims",
        framework("u/.pyenv/versions/3.12.10")
        | python("u/.pyenv/versions/3.12.9")
        | distribution("mine", "2", folder="u/.local/lib/python3.12/site-packages")
        | {"u/.pyenv/shims/python3": SHIM, "u/.pyenv/version": "3.12.9", "project/.python-version": "3.12\n"},
    ),
}


@pytest.mark.parametrize(("system", "path", "files"), CASES.values(), ids=CASES)
def test_the_users_python_and_user_site_are_found(tmp_path, system, path, files):
    env = {"PATH": path, "HOME": "/u", "USERPROFILE": "/u", "APPDATA": "/u/Roaming"}
    host = make_host(write_tree(tmp_path, {**files, "tool/pipx_metadata.json": "{}"}), live=True, env=env)
    host.process.system, host.process.prefix, host.process.base_executable = (
        system,
        "/tool",
        "/Python312/python.exe",
    )
    snapshot = look(host, "python")
    assert snapshot.value("python.runtime") == "3.12.4" and snapshot.gap("python.package:") is None
    assert values(snapshot, "python.package:") == {"system": "1", "mine": "2"}
