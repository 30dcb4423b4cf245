"""Really imports modules, each in a process of its own, and asks programs for their versions."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.directory import DirectoryHost
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Finding, Findings, observed, unverified
from harness_probes.python.entrypoint import Launch, launch
from harness_probes.python.locate import locate
from harness_probes.redact import quotable_error
from harness_probes.shell.words import UNKNOWN
from harness_probes.system.programs import version_of

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

_SECONDS = 60
_DONE = "harness-inspector: imported"
# A folder with no code in it imports too, as a namespace. os._exit leaves any thread that the module began.
_IMPORT = f"""
import importlib, os, sys
sys.path[1:1] = sys.argv[3:]
sys.path[:0] = filter(None, sys.argv[2:3])
module = importlib.import_module(sys.argv[1])
folders = [] if getattr(module, "__file__", None) else list(getattr(module, "__path__", ()))
if folders and not any(name.endswith((".py", ".pyc", ".so", ".pyd")) for each in folders
                       for path, _, names in os.walk(each) if "__pycache__" not in path for name in names):
    raise ImportError("it is only a folder with no code")
os.write(1, b"{_DONE}")
os._exit(0)
"""


def probe(host: ActiveHost) -> Findings:
    for number, question in host.request.asks("import", "program").items():
        id = f"{families.RUN_ANSWER}{number}"
        if question.about == "import":
            yield _imported(host, id, question.name, _command_of(host, question.test))
        else:
            # With --image, the test also names the folder in which the image's command would find it.
            folder, config = json.loads(question.test) if question.test else ("", "")
            folders = [re.sub("^~", lambda _: host.home or "", folder)] if folder else None
            found = version_of(host, id, question.name, folders, _variables(host, _command_of(host, config)))
            yield found or unverified(id, f"{question.name} could not be started to ask for its version.")


@once_per_host
def _command_of(host: Host, config: str) -> Launch:
    """With --image, the test is the image's configuration. The values are read here, and so never travel."""
    if not config:
        return Launch()
    image = DirectoryHost(host.request, "/")
    image.configure(json.loads(config))
    return launch(image)


def _variables(host: Host, started: Launch) -> dict[str, str]:
    known = {name: value for name, value in started.exported.items() if UNKNOWN not in value}
    known |= {"PATH": ":".join(started.path)} if started.path else {}
    # A variable that the entrypoint unsets is traced as empty.
    return {name: value for name, value in {**host.env, **known}.items() if known.get(name) != ""}


def _imported(host: ActiveHost, id: str, module: str, started: Launch) -> Finding:
    """With the variables, and the first folder, that the image's command would give its Python."""
    exported, script_folder = started.exported, started.python.script_folder if started.python else ""
    python = locate(host)
    if python is None:
        return observed(id, False, details=Details(cause="There is no Python."))
    choice, env = python.choice, _variables(host, started)
    command = [
        python.executable,
        *choice.switches,
        "-B",
        "-c",
        _IMPORT,
        module,
        script_folder,
        *choice.folders,
    ]
    done = host.run(command, _SECONDS, env=env)
    if done.exit_code is None:
        return unverified(id, f"The import did not end within {_SECONDS} s.")
    if done.exit_code == 0 and _DONE in done.output:
        return observed(id, True)
    errors = re.findall(r"(?m)^([\w.]*(?:Error|Exception))\b(.*)", done.output[-8000:])
    kind, message = errors[-1] if errors else (f"It ended with exit code {done.exit_code}.", "")
    if any(
        len(name) > 7 and f"'{name}'" in message for each in env.values() for name in (each, *each.split("."))
    ):
        message = ""  # the code imported a variable's value
    cause, computed = quotable_error(kind, message), [name for name in exported if UNKNOWN in exported[name]]
    if "PYTHONPATH" in computed or (computed and kind != "ModuleNotFoundError"):
        hint = "The entrypoint exports a value that only a run would show. Try it under `commands`, with `entrypoint: true`."
        return unverified(id, f"It failed ({cause}). {hint}")
    return observed(id, False, details=Details(cause=cause))
