"""The one judge: it gives each need its verdict in one sandbox."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

from harness_inspector.catalog.dependencies import has_stand_in
from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.fit import access, installed
from harness_inspector.fit.imports import Imports
from harness_inspector.fit.need import BY_WORDING, CALLED_FOREIGN, Need, is_not_linux, surest
from harness_inspector.requirements import python
from harness_inspector.requirements.files import Line
from harness_inspector.requirements.verdict import Verdict, presence, unknown, unusable
from harness_inspector.snapshot.markers import PLATFORMS
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.names import normalise
from harness_probes.request import Question

LOCAL = Verdict("pass", "local", is_routine=True)
TO_SUPPLY, WARNING = "for you to supply", "a warning"
_TOO_NEW = "too new"
# Lists often name these, which every Python 3.8 or later has.
_PART_OF_PYTHON = (
    "argparse asyncio dataclasses difflib enum json logging pathlib statistics typing uuid".split()
)


class Item(NamedTuple):
    kind: str
    name: str
    file: str
    line: int
    verdict: Verdict
    excuse: str = ""  # why a lack of it does not count, if it does not


def questions_about(needs: Iterable[Need], active_safe: bool) -> list[Question]:
    """What a capture should also look into, to judge these needs."""
    names = (each.name for each in needs if each.kind == "import" and not isinstance(each.subject, Verdict))
    modules = sorted({name.partition(":")[0] for name in names if name and not name.startswith(".")})
    to_import = modules if active_safe else []
    return [
        *(Question("module", each) for each in modules),
        *(Question("installed module", each) for each in to_import),
    ]


class Judge:
    def __init__(self, snapshot: Snapshot, catalog: Catalog) -> None:
        self.snapshot = snapshot
        self.imports = Imports(snapshot, catalog)
        self._facts = self._platform_facts()
        self._catalog = catalog
        self._decided: dict[tuple[object, ...], tuple[str, Verdict]] = {}

    def item(self, need: Need) -> Item:
        """A need that the project itself meets comes with `LOCAL` as its subject."""
        name, verdict = (
            (need.name, need.subject) if isinstance(need.subject, Verdict) else self._remembered(need)
        )
        excuse = self.excuse_of(need)
        if verdict.status == "fail" and need.doubt:
            verdict = Verdict("unverified", verdict.found, f"{need.doubt} {verdict.hint}".strip())
        elif verdict.status == "fail" and need.function and not excuse:
            verdict = verdict._replace(hint=f"Needed when {need.function}() runs. {verdict.hint}".strip())
        if need.kind in ("variable", "server"):
            excuse = TO_SUPPLY
        elif need.kind == "file" and not need.subject:
            excuse = surest(excuse, WARNING)
        elif need.kind == "program" and access.is_taken_for_granted(need.name, self.snapshot):
            excuse = surest(excuse, "part of any Linux shell")
        line = (
            need.subject(self.imports.version[1]).lineno
            if need.kind == "syntax" and name == _TOO_NEW
            else need.line
        )
        return Item(need.kind, name, need.file, line or need.line, verdict, excuse)

    def excuse_of(self, need: Need) -> str:
        if need.excuse not in ("", *BY_WORDING) or not (need.only_if or need.fallback_for):
            return need.excuse
        unmet = {each for each in need.only_if if each(self._facts) is False}
        if unmet:
            return CALLED_FOREIGN if unmet == {is_not_linux} else "for another platform or Python"
        is_met = need.fallback_for and all(
            self.item(each).verdict.status == "pass" for each in need.fallback_for
        )
        return "a fallback that is not reached" if is_met else need.excuse

    def _remembered(self, need: Need) -> tuple[str, Verdict]:
        if need.kind in ("syntax", "unread"):
            return self._verdict(need)
        # All of a requirement's line but its place.
        subject = repr(need.subject[2:]) if need.kind == "requirement" else need.subject
        key = (need.kind, need.name, subject, None in need.folders, need.is_installed_by_it)
        if key not in self._decided:
            name, verdict = self._verdict(need)
            manager = {"requirement": "pip", "npm": "npm", "package": need.subject}.get(need.kind)
            if need.is_installed_by_it and manager:
                verdict = access.if_installed(verdict, manager, self.snapshot)
            self._decided[key] = name, verdict
        return self._decided[key]

    def _verdict(self, need: Need) -> tuple[str, Verdict]:
        snapshot = self.snapshot
        match need.kind:
            case "unread":
                return need.name, Verdict("unverified", "not read", need.subject)
            case "pip":
                return need.name or "(computed)", access.judge_pip(snapshot)
            case _ if not need.name:
                return "(computed)", Verdict("unverified", "not read", "It is named only at run time.")
            case "import":
                return self.imports.judge(need.name, None in need.folders)
            case "requirement":
                return need.name, self._of_requirement(need.subject)
            case "python":
                return need.name, python.judge_python(need.subject, snapshot)
            case "syntax":
                return self._of_syntax(need)
            case "program" if need.doubt and snapshot.value(families.SKILL + need.name):
                return need.name, Verdict("pass", "a skill")
            case "program":
                return need.name, access.judge_program(need.name, snapshot)
            case "package":
                return need.name, access.judge_package(need.name, need.subject, snapshot)
            case "npm" if access.is_reference(snapshot):
                return need.name, Verdict(
                    "unverified", "not recorded", f"The recording lists no npm packages. {access.HOW_TO_SEE}"
                )
            case "npm":
                return need.name, presence(snapshot, families.NPM_PACKAGE, need.name)
            case "network":
                return need.name, access.judge_network(snapshot)
            case "variable":
                return need.name, access.judge_variable(need.name, snapshot)
            case "server":
                return need.name, access.judge_server(need.name, snapshot)
            case "file":
                return need.name, Verdict(
                    "fail", "not bundled", "The skill names this file, and does not hold it."
                )
        return need.name, Verdict("unverified", "not checked")

    def _of_requirement(self, line: Line) -> Verdict:
        if line.requirement is None:
            return python.judge_line(line, self.snapshot)
        # A policy holds an extra to its pins. Here it is enough that its packages are there.
        plain = copy(line.requirement)
        plain.extras = set()
        name, verdict = (
            normalise(plain.name),
            python.judge_line(line._replace(requirement=plain), self.snapshot),
        )
        if verdict.is_absent and name in _PART_OF_PYTHON:
            return Verdict("pass", "standard library", "Python has it, so it need not be listed.")
        if verdict.is_absent and name in self._catalog and has_stand_in(name, self.snapshot, self._catalog):
            return Verdict("unverified", "absent", "Another package has the same module, and may do instead.")
        if verdict.is_absent:
            return verdict.or_else(instead_of(name, self.snapshot))
        if verdict.status != "pass" or line.is_constraint:
            return verdict
        remarks = installed.of_requirements(name, line.requirement.extras, self.snapshot, self._catalog)
        return installed.with_remarks(verdict, remarks)

    def _of_syntax(self, need: Need) -> tuple[str, Verdict]:
        runtime, version = self.snapshot.lookup(families.PYTHON), self.imports.version
        if runtime and runtime.status != "observed":
            return "Python", unknown(runtime)
        if len(version) < 2 or version[0] != 3:
            return "Python", Verdict("fail", "no Python 3")
        fault = self.snapshot.fault(families.PYTHON)
        if fault:
            return "Python", unusable(f"Python 3.{version[1]}", fault)
        error = need.subject(version[1]) if version[:2] < sys.version_info[:2] else None
        if error:
            return _TOO_NEW, Verdict("fail", f"Python 3.{version[1]}", f"{error.msg}.")
        return "Python", Verdict("pass", f"Python 3.{version[1]}")

    def _platform_facts(self) -> dict[str, Any]:
        system, version = self.snapshot.value(families.OS), self.imports.version
        facts: dict[str, Any] = {}
        if str(system) in PLATFORMS:
            facts["sys.platform"], facts["os.name"] = PLATFORMS[system]
            facts["platform.system()"] = system
        if len(version) > 1:
            facts["sys.version_info"] = (*version, "final")
            facts["sys.version_info.major"], facts["sys.version_info.minor"] = version[:2]
        return facts
