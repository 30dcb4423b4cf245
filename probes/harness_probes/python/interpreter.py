"""Which Python the snapshot is about, and whether it starts."""

from __future__ import annotations

from typing import Any

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Unverified, observed, unverified
from harness_probes.python.installation import Choice
from harness_probes.python.locate import choose, locate


def probe(host: Host) -> Findings:
    try:
        python = locate(host)
    except Unverified as error:
        # An engine can still start what cannot be read from disk, so the choice is passed on.
        choice = None if host.process else choose(host)
        if choice:
            yield unverified(families.PYTHON, str(error), "measured", **_of_choice(host, choice))
        raise
    if python is None:
        yield observed(families.PYTHON, False, cause="There is no python3 or python on PATH.")
        return
    details = {
        **_of_choice(host, python.choice),
        "readFromDisk": not python.running,
        # An entry that is no real path is only the value of a variable, and those are never recorded.
        "searchPath": [host.tilde(entry) for entry in python.search_path if host.is_visible(entry)],
    }
    obstacle = python.obstacle and host.tilde(python.obstacle)
    if not python.search_path:
        yield observed(families.PYTHON, False, "measured", **details, cause=obstacle)
    elif python.version:
        yield observed(families.PYTHON, python.version, "measured", **details)
    else:
        reason = "The files on disk do not give its exact version. Run it, with --python or --image."
        yield unverified(families.PYTHON, reason, "measured", **details)
    if python.search_path:
        yield observed(families.PYTHON_IMPLEMENTATION, python.implementation, since=python.choice.since)
    if python.may_not_start and not obstacle:
        yield unverified(families.PYTHON_STARTS, python.may_not_start)
    else:
        yield observed(families.PYTHON_STARTS, not obstacle, cause=obstacle, readFromDisk=not python.running)


def _of_choice(host: Host, choice: Choice) -> dict[str, Any]:
    details = {
        "executable": host.tilde(choice.executable),
        "chosenBy": choice.by,
        "since": choice.since,
        "doubt": host.tilde(choice.doubt),
        "user": choice.user,
    }
    if host.process is None and choice.executable.startswith("/"):
        return {**details, "launch": [choice.executable, *filter(host.is_visible, choice.folders)]}
    return details
