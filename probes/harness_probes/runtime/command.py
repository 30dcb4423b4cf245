"""Whether an image's own command would get as far as its program."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, NotVisible, observed
from harness_probes.python.entrypoint import launch
from harness_probes.python.locate import as_its_user, locate
from harness_probes.python.runnable import fault_of_module, fault_of_script
from harness_probes.redact import scrub


def probe(host: Host) -> Findings:
    if host.process or host.declared_env is None:
        raise NotVisible("Only an image has a command of its own. Use an image archive, or --image.")
    obstacle = launch(host).obstacle or _fault_of_its_code(host) or ""
    yield observed(families.COMMAND_STARTS, not obstacle, details=Details(cause=scrub(obstacle)))


def _fault_of_its_code(host: Host) -> str | None:
    code = launch(host).code
    python = locate(host) if code and not host.request.python_on_disk else None
    if not (code and python):
        return None
    user = as_its_user(host, python.choice)
    if code.is_module:
        return fault_of_module(user, python, code.name, code.folder)
    return fault_of_script(user, python, code.name)
