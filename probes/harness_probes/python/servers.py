"""The application that a server such as gunicorn is told to load, where the command alone settles that."""

from __future__ import annotations

import posixpath
import re
from typing import Mapping

from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host
from harness_probes.python.runnable import Code
from harness_probes.shell.words import UNKNOWN

# Each imports MODULE:NAME with the working folder, or the one that an option names, on the search path.
_IMPORTING = ("gunicorn", "uvicorn", "hypercorn", "daphne", "granian", "waitress")
# Each takes `run FILE`.
_RUNNING = ("streamlit", "chainlit", "fastapi")
_FOLDER_OPTIONS = ("--chdir", "--app-dir", "--working-dir")
# Any other option is taken to have a value.
_SWITCHES = (
    "--reload --preload --factory --call --proxy-headers --no-proxy-headers --access-log --no-access-log"
    " --no-server-header --capture-output"
).split()
_APPLICATION = re.compile(r"([A-Za-z_]\w*(?:\.\w+)*)(?::[\w.]+(?:\(.*\))?)?")


def application(
    host: Host, server: str, arguments: list[str], folder: str, variables: Mapping[str, str]
) -> tuple[str, Code] | None:
    """The word that names it, and its code. None if this is no known server, or it may look elsewhere."""
    options, plain = _split(arguments)
    if UNKNOWN in "".join([folder, *options, *plain]) or options.keys() & {"--help", "--version"}:
        return None
    if server in _RUNNING and len(plain) == 2 and plain[0] == "run":
        path = posixpath.normpath(posixpath.join(folder, plain[1]))
        return (plain[1], Code(folder, path, False)) if path.endswith(".py") and ":" not in path else None
    named = _APPLICATION.fullmatch(plain[0]) if server in _IMPORTING and len(plain) == 1 else None
    if not named or _may_look_elsewhere(host, server, options, folder, variables):
        return None
    for option in options.keys() & _FOLDER_OPTIONS:
        folder = posixpath.normpath(posixpath.join(folder, options[option]))
    return None if UNKNOWN in folder else (plain[0], Code(folder, named[1], True))


def _split(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    options, plain, words = {}, [], iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            plain.append(word)
        elif not word.startswith("--") and len(word) > 2:  # such as -w4
            options[word[:2]] = word[2:]
        else:
            options[name] = value if equals or name in _SWITCHES else next(words, "")
    return options, plain


def _may_look_elsewhere(
    host: Host, server: str, options: dict[str, str], folder: str, variables: Mapping[str, str]
) -> bool:
    if variables.keys() & {"GUNICORN_CMD_ARGS", "UVICORN_APP_DIR", "GRANIAN_WORKING_DIR"}:
        return True
    # argparse takes any start of an option's name for the option.
    moving = ("--pythonpath", "--paste", "--paster", "--chdir", "--config")
    if any(each.startswith(name) for name in options.keys() - {"--chdir", "--config"} for each in moving):
        return True
    named = options.get("-c") or options.get("--config")
    folders = (folder, posixpath.join(folder, options.get("--chdir", "")))
    files = [posixpath.join(each, named or f"{server}.conf.py") for each in folders]
    there = [each for each in files if host.is_visible(each)]
    return bool(named and not there) or any(_may_move(host, each) for each in there)


def _may_move(host: Host, settings: str) -> bool:
    """A settings file is Python code, and so is whatever it imports."""
    return host.denies(settings, READ) or bool(
        re.search(r"chdir|path|exec|import(?! (?:os|multiprocessing)\s*\n)", host.text(settings))
    )
