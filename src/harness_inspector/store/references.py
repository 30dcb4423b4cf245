"""Finds the file for a reference to a snapshot, such as `previous`, `7d` or a label."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from harness_inspector.errors import InputError, shown
from harness_inspector.files.reading import read_start
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.snapshot.model import TIME_FORMAT
from harness_inspector.store import KINDS_OF_REFERENCE, baseline, folder
from harness_inspector.store.folder import Entry, Lost
from harness_probes.encoding import decode

REFERENCE_SNAPSHOT = "copilot-studio"

_FROM_THE_END = {"latest": 1, "previous": 2}
_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}
_AGE = r"(\d{1,5})([hdw])"
_DATE = r"\d{4}-\d\d"
_MOST_CANDIDATES_NAMED = 10


def is_reserved(word: str) -> bool:
    return word in ("baseline", REFERENCE_SNAPSHOT, "-") or _goes_by_time(word)


def _goes_by_time(reference: str) -> bool:
    return reference in _FROM_THE_END or bool(re.fullmatch(_AGE, reference))


def check_label(label: str) -> None:
    if is_reserved(label):
        hint = " To set the baseline, run `baseline latest` afterwards." if label == "baseline" else ""
        raise InputError(f"The label {label!r} already has a meaning as a reference. Choose another.{hint}")
    if not label.strip() or len(label) > 100 or not label.isprintable():
        raise InputError("A label is one line of 1 to 100 characters.")


def find(reference: str, store: str, warn: Callable[[str], None]) -> str:
    if reference == "-" or (os.path.exists(reference) and not os.path.isdir(reference)):
        return reference
    warn_of_hidden_folder(reference, warn)
    named = _folder_in(reference)
    if named is None:
        return _find_in(store, reference, warn, may_be_file=True)
    own_folder, inner = named
    rivals = [] if own_folder.endswith(("/", os.sep)) else _matches(reference, folder.listing(store).entries)
    if not folder.is_store(own_folder):
        if rivals:
            return _find_in(store, reference, warn)
        raise folder.Empty(own_folder)
    path = _find_in(own_folder, inner, warn)
    if rivals and not os.path.samefile(rivals[0].path, path):
        # Shown whole, a text with an @ would be hidden as a login.
        within = "" if reference == own_folder else f"@{shown(inner)}"
        name = shown(own_folder) + within
        raise InputError(
            f"{name!r} names both a folder and a capture in {shown(store)}."
            f" Write {shown(own_folder)}/{within} for the folder, or {shown(store)}@{name} for the capture."
        )
    return path


def warn_of_hidden_folder(reference: str, warn: Callable[[str], None]) -> None:
    if is_reserved(reference) and os.path.isdir(reference) and folder.is_store(reference):
        warn(
            f"Warning: {reference} keeps its usual meaning. For the folder of that name, write {reference}/."
        )


def _folder_in(reference: str) -> tuple[str, str] | None:
    """The folder that it names, and the reference within that. Either may have an @ of its own."""
    if is_reserved(reference):
        return None
    if os.path.isdir(reference):
        return reference, "latest"
    head = reference
    while head := head.rpartition("@")[0]:
        inner = reference[len(head) + 1 :]
        # node_modules/@scope/absent.json is a path.
        if os.path.isdir(head) and not (os.path.dirname(inner) and inner.endswith(".json")):
            return head, inner
    return None


def may_stray(old: str, new: str, store: str) -> bool:
    """Whether two references share a store, and one takes whichever capture stands at a time in it."""
    (one, first), (other, second) = (_folder_in(each) or (store, each) for each in (old, new))
    if os.path.isfile(old) or os.path.isfile(new) or {old, new} & {"-", REFERENCE_SNAPSHOT}:
        return False
    return os.path.realpath(one) == os.path.realpath(other) and any(map(_goes_by_time, (first, second)))


def _find_in(store: str, reference: str, warn: Callable[[str], None], *, may_be_file: bool = False) -> str:
    if reference == "baseline":
        return baseline.path_in(store)
    entries, unreadable, lost = folder.listing(store)
    matches = _matches(reference, entries)
    if may_be_file and not matches:
        is_path = os.path.dirname(reference) and "@" not in os.path.basename(reference)
        if is_path or reference.endswith(".json") or "://" in reference:
            return reference  # reading it will say what is wrong
        if "@" in reference and not any(_could_mean(reference, each, None) for each in lost):
            # It is not quoted back: what stands before an @ may be a password.
            raise InputError(
                "No snapshot matches the reference, and the name before its @ is not a folder."
                " Capture first, with `capture --store FOLDER`."
            )
    name = shown(reference)
    if len(matches) > 1:
        raise InputError(f"{name!r} could be any of these. Name one:{_candidates(matches)}")
    for each in reversed(lost):
        if _could_mean(reference, each, matches[0] if matches else None):
            raise InputError(
                f"{name!r} may mean a capture that cannot be opened: {each.problem} Restore that file, move"
                f" the capture's files out of the store, or name another snapshot.{_candidates(entries)}"
            )
    for message in unreadable:
        warn(f"Left out: {message}")
    if not matches:
        held = f"holds:{_candidates(entries)}" if entries else "holds no snapshots. Capture first."
        raise InputError(
            f"No snapshot matches {name!r}. Give {KINDS_OF_REFERENCE}. The store {shown(store)} {held}"
        )
    if reference in _FROM_THE_END:
        _check_the_clock(entries, warn)
    return matches[0].path


def _matches(reference: str, entries: list[Entry]) -> list[Entry]:
    if reference in _FROM_THE_END:
        return entries[: len(entries) - _FROM_THE_END[reference] + 1][-1:]
    if cutoff := _cutoff(reference):
        return [each for each in entries if each.header.captured_at <= cutoff][-1:]
    named = [each for each in entries if each.stem == reference.removesuffix(".json")]
    if named:
        return named
    matches = [each for each in entries if each.header.label == reference][-1:]
    matches += [each for each in entries if _is_date_of(reference, each.header.captured_at)]
    if start := _fingerprint_start(reference):
        # Captures with one fingerprint saw the same, so the newest stands for them all.
        newest = {each.header.known_as.removeprefix("sha256:"): each for each in entries}
        matches += [each for fingerprint, each in newest.items() if fingerprint.startswith(start)]
    return list({each.path: each for each in matches}.values())


def _cutoff(reference: str) -> str | None:
    """The time that lies an age such as `7d` before now."""
    age = re.fullmatch(_AGE, reference)
    if not age:
        return None
    return time.strftime(TIME_FORMAT, time.gmtime(max(time.time() - int(age[1]) * _SECONDS[age[2]], 0)))


def _is_date_of(reference: str, captured_at: str) -> bool:
    start = reference.replace(":", "").replace(" ", "T")
    return bool(re.match(_DATE, reference)) and captured_at.replace(":", "").startswith(start)


def _fingerprint_start(reference: str) -> str | None:
    match = re.fullmatch(r"(?:sha256:)?([0-9a-f]{4,})", reference.lower())
    return match[1] if match else None


def _could_mean(reference: str, lost: Lost, answer: Entry | None) -> bool:
    """Whether the reference could have led to the lost capture, had that been readable."""
    if answer and answer.stem == reference.removesuffix(".json"):
        return False
    if lost.stem == reference:
        return True
    if answer and lost.dated and lost.dated.place < answer.place:
        return False
    if reference in _FROM_THE_END:
        return True
    if cutoff := _cutoff(reference):
        return not lost.dated or lost.dated.captured_at <= cutoff
    if re.match(_DATE, reference) and not (answer and answer.header.label == reference):
        return not lost.dated or _is_date_of(reference, lost.dated.captured_at)
    remains = _remains(lost)
    if "ingerprint" not in remains:
        return answer is not None  # its label and fingerprint are gone, and could have been any
    start = _fingerprint_start(reference)
    spellings = [reference, json.dumps(reference), short(start or reference)]
    return any(each.replace("\\", "") in remains for each in spellings)


def _remains(lost: Lost) -> str:
    """The start of its snapshot and of its report, either of which names its label and fingerprint."""
    remains = b""
    for extension in ("json", "md"):
        with suppress(InputError):
            remains += read_start(f"{os.path.splitext(lost.path)[0]}.{extension}", folder.HEADER_BYTES)
    return decode(remains).replace("\\", "")


def _check_the_clock(entries: list[Entry], warn: Callable[[str], None]) -> None:
    """Our own captures keep their order by name. Files that came another way have only their times."""
    last, now = entries[-1], folder.now()
    if last.place.follows or last.place.time <= now or len(entries) == 1:
        return
    problem = f"{last.path} is dated in the future, so a clock is or was wrong"
    written = os.path.getmtime(last.path)
    if any(each.place.time <= now and os.path.getmtime(each.path) > written for each in entries):
        raise InputError(
            f"{problem}, and the store's order is not known. Capture again, or name one:{_candidates(entries)}"
        )
    warn(f"Warning: {problem}. It is taken as the newest.")


def _candidates(entries: Sequence[Entry]) -> str:
    lines = [
        f"{each.stem}  {short(each.header.known_as)}  {each.header.label or ''}".rstrip()
        for each in entries[: -_MOST_CANDIDATES_NAMED - 1 : -1]
    ]
    older = len(entries) - len(lines)
    if older:
        lines.append(f"and {older} older; `history` lists them")
    return "".join(f"\n  {line}" for line in lines)
