"""Findings put into words, for any id, so that a new probe needs no edit here."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from harness_inspector.document.model import (
    Block,
    Code,
    Fold,
    Id,
    Line,
    Names,
    Table,
    Unknown,
    counted,
    joined,
)
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.model import Finding, is_prefix
from harness_probes.python.details import InterpreterDetails

# Readers get one word for `unverified` and `not-visible`, and the reason tells them apart.
UNKNOWN = Unknown("unknown")
MOST_IDS = 12
_LONGEST_LIST = 60
_TARGET_KINDS = {
    "local": "the sandbox that it ran in",
    "python": "the interpreter",
    "via": "a Python reached by",
    "image": "the image",
    "reference": "",
    "root": "the files of",
}


def in_words(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        more = f" and {len(value) - _LONGEST_LIST} more" if len(value) > _LONGEST_LIST else ""
        return ", ".join(map(in_words, value[:_LONGEST_LIST])) + more
    if isinstance(value, dict):
        return "(" + "; ".join(_detail(key, each) for key, each in value.items()) + ")"
    return "none" if value is None else json.dumps(value)


def brief(value: Any, longest: int = 120) -> str:
    text = in_words(value)
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def named(id: str) -> Code:
    """Such as "Python package lxml" on a page, and the id itself elsewhere."""
    row = families.of(id)
    if row not in families.TABLE:
        return Code(id)
    found = Id(id)
    found.noun = f"{row.noun}s" if id == row and is_prefix(row) else row.noun
    found.name = id.removeprefix(row)
    return found


def some_ids(ids: Sequence[str], most: int = MOST_IDS, form: Callable[[str], Code] = Code) -> list[str]:
    more = len(ids) - most
    return joined([form(id) for id in ids[:most]]) + ([f" and {more:,} more"] if more > 0 else [])


def all_of(names: Sequence[str], at: str, shown: int = MOST_IDS) -> list[Block]:
    """Where a row names only the first few, a fold that has them all."""
    return (
        [Fold(f"All {len(names):,} of them", [Names(names)], optional=True, at=at)]
        if len(names) > shown
        else []
    )


def details_in_words(details: dict[str, Any]) -> str:
    return "; ".join(_detail(key, value) for key, value in details.items())


def _detail(key: str, value: Any) -> str:
    label = "".join(f" {char.lower()}" if char.isupper() else char for char in key)
    if label.endswith("bytes") and isinstance(value, int):
        return f"{label.removesuffix('bytes').strip() or 'size'}: {size(value)}"
    return f"{label}: {in_words(value)}"


def size(count: float) -> str:
    if abs(count) > 2**80:
        return "an impossible size"
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{round(count, 1):g} {unit}"
        count /= 1024
    return f"{round(count, 1):g} TiB"


def value_or_status(finding: Finding) -> Line:
    return in_words(finding.value) if finding.status == "observed" else UNKNOWN


def findings_table(findings: Iterable[Finding]) -> Table:
    rows = [
        (Code(each.id), value_or_status(each), each.source, each.reason or details_in_words(each.details))
        for each in findings
    ]
    return Table(("Check", "Value", "Source", "Notes"), rows)


def target_in_words(snapshot: Snapshot) -> str:
    kind, credit = snapshot.target.get("kind", "unknown"), snapshot.imported.get("credit")
    name = snapshot.target.get("name", "")
    target = f"{_TARGET_KINDS.get(kind, kind)} {'standard input' if name == '-' else name}".strip()
    return f"{target}, as {credit}" if credit else target


def identity(snapshot: Snapshot) -> dict[str, Any]:
    """For JSON results that rest on a snapshot."""
    return {
        "capturedAt": snapshot.captured_at,
        "fingerprint": snapshot.known_as,
        "target": snapshot.target,
        "inspected": inspected(snapshot),
    }


def provenance(snapshot: Snapshot) -> list[str]:
    return [
        f"{dated(snapshot)}, ",
        Code(short(snapshot.known_as)),
        f", from {target_in_words(snapshot)}",
    ]


def inspected(snapshot: Snapshot) -> str:
    """Which Python a verdict is about, and which others were looked into."""
    probes = [*snapshot.covers(families.PYTHON), *snapshot.covers(families.PYTHON_ENVIRONMENT)]
    if {each.outcome for each in probes} == {"skipped"} and not snapshot.imported:
        return "No Python was looked for."
    details = snapshot.read(families.PYTHON, InterpreterDetails)
    executable, by = details.executable, details.chosenBy
    main = f"The main Python is {executable}" + (f", picked by {by}." if by else ".") if executable else ""
    if snapshot.value(families.PYTHON) is False and not executable:
        main = "There is no Python on PATH."
    is_whole = snapshot.gap(families.PYTHON_ENVIRONMENT) is None
    if others := snapshot.other_pythons:
        rest = f"Other Python environments: {in_words(others)}." + ("" if is_whole else " There may be more.")
    else:
        rest = "There is no other Python environment." if is_whole else "No other Python was searched for."
    return f"{main} {rest}".strip()


def dated(snapshot: Snapshot) -> str:
    return snapshot.captured_at + (f" ({snapshot.label})" if snapshot.label else "")


def what_and_when(*snapshots: Snapshot) -> str:
    """For a page's title."""
    targets = " to ".join(dict.fromkeys(brief(_subject(each), 160) for each in snapshots))
    times = " to ".join(each.captured_at[:16].replace("T", " ") for each in snapshots)
    return f"{targets[:1].upper()}{targets[1:]}, {times} UTC"


def which_and_when(snapshots: Mapping[str, Snapshot]) -> str:
    """For the title of a page about several, each by the name that it was given."""
    return brief([f"{name} ({each.captured_at[:10]})" for name, each in snapshots.items()], 200)


def _subject(snapshot: Snapshot) -> str:
    kind, name = snapshot.target.get("kind", ""), snapshot.target.get("name", "")
    what = f"{_TARGET_KINDS.get(kind, kind)} {name}".strip()
    if kind == "local":
        harnesses = " or ".join(snapshot.members(families.HARNESS))
        what = f"a sandbox that seems to be {harnesses}" if harnesses else "a sandbox"
    return what + (f" ({snapshot.label})" if snapshot.label else "")


def tally(snapshot: Snapshot, prefix: str, noun: str = "") -> list[str]:
    """How many there are, never saying "none" of what was not looked for."""
    noun = noun or families.of(prefix).noun
    count, gap = len(snapshot.families.get(prefix, ())), snapshot.gap(prefix)
    if gap is None:
        return [counted(count, noun)]
    return [f"at least {counted(count, noun)}"] if count else [f"{noun}s ", UNKNOWN]
