"""Turns what a user calls a snapshot into its file."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Sequence

from harness_inspector.errors import InputError
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.snapshot.model import TIME_FORMAT
from harness_inspector.store import baseline, folder
from harness_inspector.store.folder import Entry

KINDS = "a file, latest, previous, baseline, a label, a date, an age such as 7d, a fingerprint prefix, or copilot-studio"
REFERENCE_SNAPSHOT = "copilot-studio"

_FROM_THE_END = {"latest": 1, "previous": 2}
_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}
_AGE = r"(\d{1,5})([hdw])"
_MOST_CANDIDATES_NAMED = 10


def check_label(label: str) -> None:
    if label in (*_FROM_THE_END, "baseline", REFERENCE_SNAPSHOT, "-") or re.fullmatch(_AGE, label):
        hint = " To set the baseline, run `baseline latest` afterwards." * (label == "baseline")
        raise InputError(f"The label {label!r} already has a meaning as a reference. Choose another.{hint}")
    if not label.strip() or len(label) > 100 or not label.isprintable():
        raise InputError("A label is one line of 1 to 100 characters.")


def find(reference: str, store: str, warn: Callable[[str], None]) -> str:
    if reference == "-" or (os.path.exists(reference) and not os.path.isdir(reference)):
        return reference
    if reference == "baseline":
        name = baseline.file_name(store)
        if name is None:
            raise InputError(f"{store} has no baseline. Set one with `baseline latest`.")
        return os.path.join(store, name)
    entries, unreadable = folder.listing(store)
    matches = _matches(reference, entries)
    if not matches and (reference.endswith(".json") or os.path.dirname(reference)):
        return reference  # reading it will say what is wrong
    for message in unreadable:
        warn(f"Left out: {message}")
    if len(matches) == 1:
        return matches[0].path
    if matches:
        raise InputError(f"{reference!r} could be any of these. Name one:{_candidates(matches)}")
    held = f"holds:{_candidates(entries)}" if entries else "holds no snapshots."
    raise InputError(f"No snapshot matches {reference!r}. Give {KINDS}. The store {store} {held}")


def _matches(reference: str, entries: list[Entry]) -> list[Entry]:
    if reference in _FROM_THE_END:
        return entries[: len(entries) - _FROM_THE_END[reference] + 1][-1:]
    age = re.fullmatch(_AGE, reference)
    if age:
        cutoff = time.strftime(TIME_FORMAT, time.gmtime(max(time.time() - int(age[1]) * _SECONDS[age[2]], 0)))
        return [each for each in entries if each.header.captured_at <= cutoff][-1:]
    named = [each for each in entries if each.stem == reference.removesuffix(".json")]
    if named:
        return named
    matches = [each for each in entries if each.header.label == reference]
    if re.match(r"\d{4}-\d\d", reference):
        start = reference.replace(":", "").replace(" ", "T")
        matches += [each for each in entries if each.header.captured_at.replace(":", "").startswith(start)]
    if re.fullmatch(r"(sha256:)?[0-9a-f]{4,}", reference.lower()):
        # Captures with one fingerprint saw the same, so the newest stands for them all.
        start = reference.lower().removeprefix("sha256:")
        newest = {each.header.known_as.removeprefix("sha256:"): each for each in entries}
        matches += [each for fingerprint, each in newest.items() if fingerprint.startswith(start)]
    return list({each.path: each for each in matches}.values())


def _candidates(entries: Sequence[Entry]) -> str:
    lines = [
        f"{each.stem}  {short(each.header.known_as)}  {each.header.label or ''}".rstrip()
        for each in entries[: -_MOST_CANDIDATES_NAMED - 1 : -1]
    ]
    older = len(entries) - len(lines)
    return "".join(
        f"\n  {line}" for line in lines + [f"and {older} older; `history` lists them"] * (older > 0)
    )
