"""What a platform would refuse, or silently skip, when the skill is uploaded."""

from __future__ import annotations

from collections.abc import Iterator

from harness_inspector.fit.need import Need
from harness_inspector.fit.sources import Project
from harness_inspector.snapshot.model import Snapshot


def upload_needs(project: Project, snapshot: Snapshot, platform: str | None) -> Iterator[Need]:
    yield from ()
