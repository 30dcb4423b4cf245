"""Really imports installed packages' modules for `fit`, in one process for each top-level name."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Findings, observed, unverified
from harness_probes.policy.modules import providers, search_path
from harness_probes.python.locate import locate
from harness_probes.redact import quotable
from harness_probes.survey import SITE_FOLDERS

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

_SECONDS = 60
_MOST_AT_ONCE = 200
# It searches only Python's own folders and those given. os._exit leaves any thread that a module began.
_IMPORT = r"""
import importlib, os, sys
own = [each for each in sys.path if each.startswith((sys.prefix, sys.base_prefix))]
sys.path[:] = sys.argv[2:] + own
os.environ.update(MPLCONFIGDIR=os.getcwd(), XDG_CACHE_HOME=os.getcwd())
names, sys.argv[1:] = sys.argv[1].split(), []
for name in names:
    parent, _, last = name.rpartition(".")
    try:
        if not parent or not hasattr(importlib.import_module(parent), last):
            importlib.import_module(name)
        fault = ""
    except BaseException as error:
        fault = "%s: %s" % (type(error).__name__, str(error).strip().partition("\n")[0])
    os.write(1, ("\nharness-inspector: %s %s\n" % (name, fault)).encode("utf-8", "replace"))
os._exit(0)
"""


def probe(host: ActiveHost) -> Findings:
    python = locate(host)
    if python is None:
        return
    # The working folder, PYTHONPATH and editable installs may all hold the very code that is being judged.
    installed = {
        folder.path
        for folder, found in search_path(host)
        if folder.path.endswith(SITE_FOLDERS)
        or (folder.path != host.working_folder and any(each.entry.endswith(".dist-info") for each in found))
    }
    folders = [
        each.path for each, _ in search_path(host) if each.path in installed or "os" in each.importable
    ]
    batches: dict[str, dict[str, str]] = {}
    for number, question in host.request.asks("installed module").items():
        parts = question.name.split(".")
        is_installed = any(each.folder.path in installed for each in providers(host).get(parts[0], ()))
        # Importing a __main__ would run a program.
        if is_installed and all(each.isidentifier() and each != "__main__" for each in parts):
            batches.setdefault(parts[0], {})[question.name] = f"{families.IMPORT_ANSWER}{number}"
    for batch in batches.values():
        asked = list(batch.items())
        for start in range(0, len(asked), _MOST_AT_ONCE):
            yield from _imported(host, python.executable, folders, dict(asked[start : start + _MOST_AT_ONCE]))


def _imported(host: ActiveHost, python: str, folders: list[str], ids: dict[str, str]) -> Findings:
    with host.scratch_folder() as scratch:
        done = host.run([python, "-I", "-B", "-c", _IMPORT, " ".join(ids), *folders], _SECONDS, scratch)
    faults = dict(re.findall(r"(?m)^harness-inspector: (\S+) ([^\r\n]*)", done.output))
    stopped_at = next((name for name in ids if name not in faults), None)
    for name, id in ids.items():
        if name in faults:
            # Python puts the module's path in brackets.
            fault = re.sub(r" \(.*\)$", "", faults[name])
            cause = quotable(host.tilde(fault)) or fault.partition(":")[0]
            yield observed(id, not fault, details=Details(cause=cause))
        elif done.exit_code is None:
            yield unverified(id, f"Importing {stopped_at} did not end within {_SECONDS} s.")
        elif name == stopped_at:
            yield observed(id, False, details=Details(cause=f"Python ended with exit code {done.exit_code}."))
        else:
            yield unverified(id, f"Python ended at {stopped_at}, before it got to this.")
