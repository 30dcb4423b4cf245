"""Writes a first policy that a snapshot passes."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import yaml
from packaging.version import Version
from pydantic import ValidationError

from harness_inspector.errors import InputError
from harness_inspector.reports.system import notable_programs
from harness_inspector.requirements import python
from harness_inspector.snapshot.markers import applies
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.requirement_text import parse_requirement
from harness_inspector.workstation.policy.model import Names
from harness_inspector.workstation.policy.rules import require_program
from harness_probes import families
from harness_probes.names import normalise


def starter(snapshot: Snapshot) -> str:
    series = re.match(r"\d+\.\d+", str(snapshot.value(families.PYTHON)))
    is_root = snapshot.value(families.ROOT_USER)
    has_packages = bool(snapshot.families.get(python.PACKAGE))
    policy: dict[str, Any] = {
        "python": series and not snapshot.fault(families.PYTHON) and series[0],
        "packages": {
            "require": _top_level(snapshot),
            "consistent": has_packages and not any(python.inconsistencies(snapshot)),
        },
        "binaries": {
            "require": [
                each
                for each in notable_programs(snapshot)
                if require_program(each, snapshot).status == "pass"
            ]
        },
        "tools": {"require": _names(snapshot, families.TOOL)},
        "skills": {"require": _names(snapshot, families.SKILL)},
        "findings": {str(id): snapshot.value(id) for id in (families.OS, families.ARCHITECTURE)},
    }
    policy = {
        key: {k: v for k, v in each.items() if v} if isinstance(each, dict) else each
        for key, each in policy.items()
    }
    if is_root is not None:
        # Running as root is nothing to insist on, and cannot be forbidden until it is fixed.
        policy |= {"warn": {"user": {"root": False}}} if is_root else {"user": {"root": False}}
    policy = {key: each for key, each in policy.items() if each}
    if not policy:
        raise InputError("The snapshot shows nothing to make a rule of. Capture without --only or --skip.")
    header = f"# A starter policy, from the snapshot of {snapshot.captured_at}. Keep what you depend on.\n"
    return header + yaml.safe_dump(policy, sort_keys=False, default_style=None)


def _top_level(snapshot: Snapshot) -> list[str]:
    """The packages that no other one needs, each in at least its present version."""
    needed = set()
    for package in snapshot.families.get(python.PACKAGE, ()):
        for _, requirement in python.requirements_of(package):
            if requirement and applies(requirement.marker, snapshot):
                needed.add(normalise(requirement.name))
    wanted: list[str] = []
    for name, package in snapshot.members(python.PACKAGE).items():
        text = name
        with suppress(ValueError):
            text += f">={Version(str(package.value)).public}"
        requirement = parse_requirement(text)
        if requirement and name not in needed and python.judge(requirement, snapshot).status == "pass":
            wanted.append(text)
    return wanted


def _names(snapshot: Snapshot, prefix: str) -> list[str]:
    names: list[str] = []
    for name, finding in snapshot.members(prefix).items():
        with suppress(ValidationError):
            names += Names(require=[name]).require if finding.status == "observed" else []  # type: ignore[call-arg]
    return names
