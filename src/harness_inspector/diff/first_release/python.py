"""Release 0.1.0 took the first Python on an image's PATH, whatever the image would run."""

from __future__ import annotations

from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding

SUBJECTS = (families.PYTHON, families.PYTHON_PACKAGE)


def explains(id: str, earlier: Finding | None, later: Finding | None, later_snapshot: Snapshot) -> bool:
    if id == families.PYTHON:
        # It said "no Python" where it should have said that it could not tell.
        return bool(earlier and earlier.value is False and later and later.status != "observed")
    if earlier is None or not later_snapshot.read(families.PYTHON, Details).since:
        return False
    # The package is still there, in an environment that is no longer the main one.
    versions = [
        version for _, version in later_snapshot.copies(families.PYTHON_PACKAGE, id.partition(":")[2])
    ]
    return earlier.value in versions if id.startswith(families.PYTHON_PACKAGE) else bool(versions)
