"""The one judge: it gives each need its verdict in one sandbox."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.fit import access
from harness_inspector.fit.imports import Imports
from harness_inspector.fit.need import Need
from harness_inspector.requirements.markers import PLATFORMS
from harness_inspector.requirements.verdict import Verdict, presence, unknown, unusable
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.names import normalise
from harness_probes.request import Question

LOCAL = Verdict("pass", "local", is_routine=True)
TO_SUPPLY, WARNING = "for you to supply", "a warning"


class Item(NamedTuple):
    kind: str
    name: str
    file: str
    line: int
    verdict: Verdict
    excuse: str = ""  # why a lack of it does not count, if it does not


def questions_about(needs: Iterable[Need], active_safe: bool) -> list[Question]:
    """What a capture should also look into, to judge these needs."""
    return []


class Judge:
    def __init__(self, snapshot: Snapshot, catalog: Catalog) -> None:
        self.snapshot = snapshot
        self._imports = Imports(snapshot, catalog)
        self._facts = self._platform_facts()

    def item(self, need: Need) -> Item:
        """A need that the project itself meets comes with `LOCAL` as its subject."""
        name, verdict = (
            (need.name, need.subject) if isinstance(need.subject, Verdict) else self._verdict(need)
        )
        excuse = self.excuse_of(need)
        if verdict.status == "fail" and need.doubt:
            verdict = Verdict("unverified", verdict.found, f"{need.doubt} {verdict.hint}".strip())
        elif verdict.status == "fail" and need.function and not excuse:
            verdict = verdict._replace(hint=f"Needed when {need.function}() runs. {verdict.hint}".strip())
        if need.kind in ("variable", "server"):
            excuse = TO_SUPPLY
        line = need.subject(self._imports.version[1]).lineno if name == "too new" else need.line
        return Item(need.kind, name, need.file, line or need.line, verdict, excuse)

    def excuse_of(self, need: Need) -> str:
        if need.excuse or not (need.only_if or need.fallback_for):
            return need.excuse
        if any(each(self._facts) is False for each in need.only_if):
            return "for another platform or Python"
        is_met = need.fallback_for and all(
            self.item(each).verdict.status == "pass" for each in need.fallback_for
        )
        return "a fallback that is not reached" if is_met else ""

    def _verdict(self, need: Need) -> tuple[str, Verdict]:
        snapshot = self.snapshot
        match need.kind:
            case "unread":
                return need.name, Verdict("unverified", "not read", need.subject)
            case _ if not need.name:
                return "(computed)", Verdict("unverified", "not read", "It is named only at run time.")
            case "import":
                return self._imports.judge(need.name, None in need.folders)
            case "requirement" | "python":
                return need.name, self._of_declared(need)
            case "syntax":
                return self._of_syntax(need)
            case "program" | "package":
                return need.name, access.judge_program(need.name, snapshot)
            case "npm":
                return need.name, presence(snapshot, families.NPM_PACKAGE, need.name)
            case "pip":
                return need.name, access.judge_pip(snapshot)
            case "network":
                return need.name, access.judge_network(snapshot)
        return need.name, Verdict("unverified", "not checked")

    def _of_declared(self, need: Need) -> Verdict:
        from harness_inspector.requirements import python

        if need.kind == "python":
            return python.judge_python(need.subject, self.snapshot)
        verdict = python.judge_line(need.subject, self.snapshot)
        alternative = (
            instead_of(normalise(need.subject.requirement.name), self.snapshot) if verdict.is_absent else ""
        )
        return verdict._replace(hint=alternative or verdict.hint)

    def _of_syntax(self, need: Need) -> tuple[str, Verdict]:
        runtime, version = self.snapshot.lookup(families.PYTHON), self._imports.version
        if runtime and runtime.status != "observed":
            return "Python", unknown(runtime)
        if len(version) < 2 or version[0] != 3:
            return "Python", Verdict("fail", "no Python 3")
        fault = self.snapshot.fault(families.PYTHON)
        if fault:
            return "Python", unusable(f"Python 3.{version[1]}", fault)
        error = need.subject(version[1]) if version[:2] < sys.version_info[:2] else None
        if error:
            return "too new", Verdict("fail", f"Python 3.{version[1]}", f"{error.msg}.")
        return "Python", Verdict("pass", f"Python 3.{version[1]}")

    def _platform_facts(self) -> dict[str, Any]:
        system, version = self.snapshot.value(families.OS), self._imports.version
        facts: dict[str, Any] = {}
        if str(system) in PLATFORMS:
            facts["sys.platform"], facts["os.name"] = PLATFORMS[system]
            facts["platform.system()"] = system
        if len(version) > 1:
            facts["sys.version_info"] = (*version, "final")
            facts["sys.version_info.major"], facts["sys.version_info.minor"] = version[:2]
        return facts
