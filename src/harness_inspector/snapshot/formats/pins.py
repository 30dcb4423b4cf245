"""The Python packages as a requirements file that rebuilds them elsewhere."""

from __future__ import annotations

import re

from harness_inspector.errors import InputError
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import python_key
from harness_probes import families
from harness_probes.model import Finding
from harness_probes.python.details import PackageDetails


def dump(snapshot: Snapshot) -> str:
    require_intact(snapshot, "exported as pins")
    packages, gap = snapshot.members(families.PYTHON_PACKAGE), snapshot.gap(families.PYTHON_PACKAGE)
    if gap and not packages:
        raise InputError(f"The snapshot does not show the Python packages. {gap.reason}")
    lines = [
        _comment(
            f"Captured {snapshot.captured_at}, with Python {snapshot.value(families.PYTHON) or 'unknown'}."
        ),
        _comment("Rebuild with: pip install --no-deps -r FILE"),
        *([_comment(f"Incomplete: {gap.reason}")] if gap else []),
    ]
    lines += [_pin(name, each) for name, each in packages.items()]
    return "\n".join(lines) + "\n"


def _pin(name: str, finding: Finding) -> str:
    pin = f"{name}=={finding.value}"
    if finding.status != "observed":
        return _comment(f"{name}: {finding.reason}")
    # Installing a private package by its name would fetch whatever a stranger has published under it.
    if finding.read(PackageDetails).editable or finding.read(PackageDetails).notFromIndex:
        return _comment(f"{pin}: not from a package index")
    try:
        python_key(str(finding.value))
    except ValueError:
        return _comment(f"{pin}: not a version that pip can install")
    return pin if re.fullmatch(r"[a-z0-9][a-z0-9-]*==[\w.!+-]+", pin, re.ASCII) else _comment(pin)


def _comment(text: str) -> str:
    return f"# {ascii(text)[1:-1]}"
