"""Evaluates environment markers for the snapshot's Python, never for the one that runs this."""

from __future__ import annotations

import re

from packaging.markers import Marker, default_environment

from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

PLATFORMS = {"Linux": ("linux", "posix"), "Darwin": ("darwin", "posix"), "Windows": ("win32", "nt")}
_QUOTED = r"\"[^\"]*\"|'[^']*'"


def applies(marker: Marker | None, snapshot: Snapshot, extra: str = "") -> bool | None:
    """None if that depends on something which the snapshot does not show."""
    if marker is None:
        return True
    known = environment(snapshot)
    unquoted = re.sub(_QUOTED, "", str(marker))
    named = set(re.findall(r"\w+", unquoted))
    if named & (default_environment().keys() - known.keys()):
        # Most markers are for an extra that was not asked for, which settles them whatever the rest is.
        only_for = re.search(r'(?:^|and )extra == "([^"]+)"$', str(marker))
        top_level = re.sub(r"\(.*\)", "", unquoted)
        return False if only_for and only_for[1] != extra and " or " not in top_level else None
    try:
        return marker.evaluate({**known, "extra": extra})
    except (ValueError, KeyError):
        return None


def environment(snapshot: Snapshot) -> dict[str, str]:
    version, implementation, system = (
        str(snapshot.value(id) or "") for id in (families.PYTHON, families.PYTHON_IMPLEMENTATION, families.OS)
    )
    platform, os_name = PLATFORMS.get(system, ("", ""))
    facts = {
        "python_full_version": version,
        "python_version": ".".join(version.split(".")[:2]),
        "platform_python_implementation": implementation,
        "implementation_name": implementation.lower(),
        "implementation_version": version if implementation == "CPython" else "",
        "platform_system": system,
        "sys_platform": platform,
        "os_name": os_name,
        "platform_machine": snapshot.value(families.ARCHITECTURE),
        "platform_release": snapshot.value(families.KERNEL),
    }
    return {name: str(value) for name, value in facts.items() if value}
