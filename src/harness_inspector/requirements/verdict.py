"""The answer to one need, and the wording that all answers share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.model import Finding

Status = Literal["pass", "fail", "unverified", "skip"]


class Verdict(NamedTuple):
    status: Status
    found: str
    hint: str = ""


def judged(holds: bool, found: str, hint: str = "") -> Verdict:
    return Verdict("pass", found) if holds else Verdict("fail", found, hint)


def unknown(finding: Finding) -> Verdict:
    return Verdict("unverified", finding.status, finding.reason or "")


def worst(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return "fail" if "fail" in seen else "unverified" if "unverified" in seen else "pass"


def absent(snapshot: Snapshot, prefix: str, name: str) -> Verdict:
    return Verdict("fail", "absent", near_miss(name, snapshot.members(prefix)))


def broken(snapshot: Snapshot, package: str, found: str) -> Verdict:
    notes = snapshot.detail(families.PYTHON_PROBLEM + package, "notes") or ()
    return Verdict("fail", f"{found}, broken", " ".join(notes))


def presence(snapshot: Snapshot, prefix: str, name: str) -> Verdict:
    finding = snapshot.lookup(prefix + name)
    if finding is None:
        return absent(snapshot, prefix, name)
    return Verdict("pass", "present") if finding.status == "observed" else unknown(finding)


def forbidden(verdict: Verdict) -> Verdict:
    """The verdict for forbidding what was judged. What is unverified stays so."""
    return judged(verdict.status == "fail", verdict.found) if verdict.status in ("pass", "fail") else verdict


def near_miss(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {each.lower(): each for each in names}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75)
    return f"Did you mean {by_lower_case[close[0]]}?" if close else ""
