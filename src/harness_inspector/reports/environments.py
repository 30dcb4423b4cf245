"""The places in an image where packages lie."""

from __future__ import annotations

from harness_inspector.document.model import Block, Code, Fold, Table, counted
from harness_inspector.reports.wording import in_words
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.python.details import EnvironmentDetails

FAMILIES = [row for row in families.TABLE.values() if row.lists]


def blocks(snapshot: Snapshot) -> list[Block]:
    found: list[Block] = []
    for row in FAMILIES:
        for path, place in snapshot.members(row).items():
            packages = place.value if isinstance(place.value, dict) else {}
            notes = [row.noun, place.read(EnvironmentDetails).kind, place.read(Details).main and "main"]
            summary = [
                Code(path),
                f" ({in_words([*filter(None, notes)])}): {counted(len(packages), 'package')}",
            ]
            rows = [(name, in_words(version)) for name, version in packages.items()]
            found.append(
                Fold(
                    summary,
                    [Table(("Package", "Version"), rows, kind=f"package (in {path})")] if rows else [],
                )
            )
    return found
