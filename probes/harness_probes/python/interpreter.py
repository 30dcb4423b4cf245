"""Which Python the snapshot is about, and whether it starts."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Unverified, observed, unverified
from harness_probes.python.details import InterpreterDetails
from harness_probes.python.installation import Choice
from harness_probes.python.locate import choose, locate


def probe(host: Host) -> Findings:
    try:
        python = locate(host)
    except Unverified as error:
        # An engine can still start what cannot be read from disk, so the choice is passed on.
        choice = None if host.process else choose(host)
        if choice:
            yield unverified(families.PYTHON, str(error), details=_of_choice(host, choice))
        raise
    if python is None:
        details = Details(cause="There is no python3 or python on PATH.")
        yield observed(families.PYTHON, False, details=details)
        return
    details = _of_choice(host, python.choice)
    details.readFromDisk = not python.running
    # An entry that is no real path is only the value of a variable, and those are never recorded.
    details.searchPath = [host.tilde(entry) for entry in python.search_path if host.is_visible(entry)]
    obstacle = python.obstacle and host.tilde(python.obstacle)
    if not python.search_path:
        details.cause = obstacle
        yield observed(families.PYTHON, False, details=details)
    elif python.version:
        yield observed(families.PYTHON, python.version, details=details)
    else:
        reason = "The files on disk do not give its exact version. Run it, with --python or --image."
        yield unverified(families.PYTHON, reason, details=details)
    if python.search_path:
        details = Details(since=python.choice.since)
        yield observed(families.PYTHON_IMPLEMENTATION, python.implementation, details=details)
    if python.may_not_start and not obstacle:
        yield unverified(families.PYTHON_STARTS, python.may_not_start)
    else:
        details = InterpreterDetails(cause=obstacle, readFromDisk=not python.running)
        yield observed(families.PYTHON_STARTS, not obstacle, details=details)


def _of_choice(host: Host, choice: Choice) -> InterpreterDetails:
    details = InterpreterDetails(executable=host.tilde(choice.executable), chosenBy=choice.by)
    details.since, details.doubt, details.user = choice.since, host.tilde(choice.doubt), choice.user
    if host.process is None and choice.executable.startswith("/"):
        details.launch = [choice.executable, *filter(host.is_visible, choice.folders)]
        details.scriptFolder, details.switches = choice.script_folder, choice.switches
    return details
