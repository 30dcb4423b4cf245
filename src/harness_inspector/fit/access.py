"""Verdicts on what a script does beyond importing: starting programs, and using the network."""

from __future__ import annotations

import posixpath

from harness_inspector.catalog.tasks import instead_of
from harness_inspector.requirements.verdict import Verdict, judged, presence
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.runtime.details import HttpsDetails


def judge_program(command: str, snapshot: Snapshot) -> Verdict:
    name = posixpath.basename(command)
    verdict = presence(snapshot, families.PROGRAM, name)
    if verdict.status != "fail":
        return verdict
    if "/" in command and verdict.is_absent:
        return Verdict("unverified", "not on PATH", "A snapshot lists only the programs on PATH.")
    return verdict._replace(hint=instead_of(f"program:{name}", snapshot)) if verdict.is_absent else verdict


def judge_pip(snapshot: Snapshot) -> Verdict:
    if all(
        snapshot.lookup(each) is None for each in (families.PYTHON_PACKAGE + "pip", families.PROGRAM + "pip")
    ):
        return Verdict("fail", "no pip", "Use what is installed.")
    return judge_network(snapshot)


def judge_network(snapshot: Snapshot) -> Verdict:
    reachable = snapshot.value(families.HTTPS)
    if reachable is not None:
        target = snapshot.read(families.HTTPS, HttpsDetails).target or "its test address"
        return judged(bool(reachable), f"{target} was {'reachable' if reachable else 'not reachable'}")
    hint = "Capture with --active-safe to try HTTPS."
    if snapshot.target.get("kind") == "reference":
        hint += " Microsoft describes this sandbox as having no outbound network."
    return Verdict("unverified", "not tried", hint)
