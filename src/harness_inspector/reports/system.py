"""The system in a report: what is notable, with the long lists folded."""

from __future__ import annotations

from harness_inspector.document.model import Block, Code, Facts, Fold, Line, Names, Table, counted, joined
from harness_inspector.reports.wording import tally, value_or_status
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

_NOUNS = {
    families.SYSTEM_PACKAGE: "system package",
    families.NPM_PACKAGE: "global npm package",
    families.PROGRAM: "program",
    families.FONT: "font file",
    families.OCR_LANGUAGE: "OCR language",
}
FAMILIES = (*_NOUNS, families.PROGRAM_VERSION)
_NOTABLE = (
    "bash sh pwsh git curl wget ssh sudo jq sqlite3 pip uv node npm java dotnet go ruby perl Rscript gcc make"
    " docker soffice pandoc pdftotext gs pdflatex tesseract ffmpeg magick dot chromium google-chrome zip unzip"
)


def notable_programs(snapshot: Snapshot) -> list[str]:
    return [name for name in _NOTABLE.split() if snapshot.value(families.PROGRAM + name)]


def blocks(snapshot: Snapshot) -> list[Block]:
    if not any(prefix in snapshot.families or snapshot.gap(prefix) is None for prefix in _NOUNS):
        return []
    present = notable_programs(snapshot)
    missing = [name for name in _NOTABLE.split() if snapshot.lookup(families.PROGRAM + name) is None]
    versions = {
        name: snapshot.value(families.PROGRAM_VERSION + name)
        for name in (*present, *snapshot.members(families.PROGRAM_VERSION))
    }
    rows: list[tuple[str, Line]] = [
        (
            "Measured",
            [part for prefix, noun in _NOUNS.items() for part in ("; ", *tally(snapshot, prefix, noun))][1:],
        ),
        (
            "Notable programs",
            joined([Code(f"{name} {version or ''}".strip()) for name, version in versions.items()]),
        ),
        ("Not on PATH", ", ".join(missing)),
    ]
    found: list[Block] = [Facts([row for row in rows if row[1]])]
    for prefix, noun in _NOUNS.items():
        members = snapshot.members(prefix)
        if all(each.value is True for each in members.values()):
            listing: Block = Names(list(members))
        else:
            listing = Table(
                ("Package", "Version"), [(name, value_or_status(each)) for name, each in members.items()]
            )
        found += [Fold(counted(len(members), noun), [listing])] if members else []
    return found
