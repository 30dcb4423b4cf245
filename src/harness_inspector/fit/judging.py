"""Gives each need of a project its verdict."""

from __future__ import annotations

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.fit import access
from harness_inspector.fit.imports import LOCAL, Imports, LocalModules
from harness_inspector.fit.script import Script, Use
from harness_inspector.fit.sources import Project
from harness_inspector.requirements.markers import PLATFORMS
from harness_inspector.requirements.verdict import Status, Verdict, unknown, unusable, worst
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.encoding import decode_file
from harness_probes.names import normalise

_OTHER_LANGUAGES = (".sh", ".bash", ".js", ".mjs", ".ts", ".ps1", ".rb", ".ipynb")
# A whole word: requirements-docker.txt and requirements-latest.txt are needed to run.
_DEVELOPMENT = r"(?<![a-z])(dev(elop(ment)?)?|test(s|ing)?|docs?)(?![a-z])"
_FOR_TESTS = re.compile(
    r"(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$"
    rf"|(requirements[^/]*{_DEVELOPMENT}|{_DEVELOPMENT}[-_]requirements)[^/]*$"
)
_REQUIREMENTS_FILE = re.compile(r"(^|/)([^/]*requirements[^/]*|requirements/[^/]*)\.txt$")
_NOT_READ = Verdict("unverified", "not read")


class Item(NamedTuple):
    kind: str
    name: str
    file: str
    line: int
    verdict: Verdict
    excuse: str = ""  # why a lack of it does not count, if it does not


def overall(items: Sequence[Item]) -> Status:
    return worst(each.verdict.status for each in items if not each.excuse)


def judge(projects: Sequence[Project], snapshot: Snapshot, catalog: Catalog) -> list[Item]:
    imports = Imports(snapshot, catalog)
    items = [item for project in projects for item in _Judge(project, snapshot, imports).items()]
    if all(item.kind == "other file" for item in items):
        hint = "No Python script, requirements file or pyproject.toml was found."
        nothing = Verdict("unverified", "nothing to check", hint)
        items.append(Item("project", projects[0].name, projects[0].name, 0, nothing))
    return list(dict.fromkeys(items))


class _Judge:
    def __init__(self, project: Project, snapshot: Snapshot, imports: Imports) -> None:
        self._project, self._snapshot, self._imports = project, snapshot, imports
        self._local = LocalModules(project.files, project.name)
        self._pending = list(project.starts)
        self._queued = set(project.starts)

    def items(self) -> Iterator[Item]:
        for file in self._pending:  # a lone script adds the neighbours that it imports
            is_for_tests = not self._project.is_one_file and _FOR_TESTS.search(
                posixpath.relpath(file, self._project.name)
            )
            for item in self._of_file(file):
                yield item._replace(excuse=item.excuse or "for tests") if is_for_tests else item

    def _of_file(self, file: str) -> Iterator[Item]:
        is_named, name = self._project.is_one_file, file.lower()
        if name.endswith("pyproject.toml") or (is_named and name.endswith(".toml")):
            yield from self._of_toml(file, decode_file(self._project.read(file)), 0)
        elif _REQUIREMENTS_FILE.search(name) or (is_named and name.endswith((".txt", ".in"))):
            yield from self._of_requirements(file)
        elif name.endswith((".py", ".pyw")) or (
            is_named and re.match(rb"#!.*python", self._project.read(file))
        ):
            yield from self._of_script(file, self._project.read(file))
        elif name.endswith(_OTHER_LANGUAGES):
            yield Item("other file", posixpath.basename(file), file, 0, _NOT_READ, "only Python is read")

    def _of_toml(self, file: str, text: str, lines_before: int) -> Iterator[Item]:
        from harness_inspector.fit.declared import judge_toml

        for name, line, verdict in judge_toml(text, lines_before, self._snapshot):
            yield self._requirement(name, file, line, verdict)

    def _of_requirements(self, file: str) -> Iterator[Item]:
        from harness_inspector.requirements import files, python

        for line in files.read(file, self._project.read):
            name = python.shown(line.requirement) if line.requirement else "a line"
            yield self._requirement(name, line.file, line.number, python.judge_line(line, self._snapshot))

    def _requirement(self, name: str, file: str, line: int, verdict: Verdict) -> Item:
        package = normalise(re.split(r"[^\w.-]", name)[0])
        alternative = instead_of(package, self._snapshot) if verdict.is_absent else ""
        return Item("requirement", name, file, line, verdict._replace(hint=alternative or verdict.hint))

    def _of_script(self, file: str, source: bytes) -> Iterator[Item]:
        if b"# /// script" in source:
            from harness_inspector.fit.declared import inline_metadata

            block = inline_metadata(decode_file(source).replace("\r\n", "\n"))
            yield from self._of_toml(file, *block) if block else ()
        try:
            script = Script(_parse(source), self._facts())
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is too deeply nested, or is not text")
            ours = ".".join(map(str, sys.version_info[:2]))
            newer = ""
            if self._imports.version[:2] > sys.version_info[:2]:
                newer = f" If it uses syntax newer than Python {ours}, run fit with the sandbox's version."
            verdict = Verdict("unverified", cause, f"Nothing in this file was checked.{newer}")
            yield Item("syntax", "does not parse", file, getattr(error, "lineno", 0) or 1, verdict)
            return
        yield self._of_syntax(file, source)
        for use in script.uses:
            yield self._of_use(file, use, script)

    def _of_syntax(self, file: str, source: bytes) -> Item:
        runtime, version = self._snapshot.lookup(families.PYTHON), self._imports.version
        if runtime and runtime.status != "observed":
            return Item("syntax", "Python", file, 1, unknown(runtime))
        if len(version) < 2 or version[0] != 3:
            return Item("syntax", "Python", file, 1, Verdict("fail", "no Python 3"))
        fault = self._snapshot.fault(families.PYTHON)
        if fault:
            return Item("syntax", "Python", file, 1, unusable(f"Python 3.{version[1]}", fault))
        try:
            if version[:2] < sys.version_info[:2]:
                _parse(source, (3, max(version[1], 7)))
        except SyntaxError as error:
            verdict = Verdict("fail", f"Python 3.{version[1]}", f"{error.msg}.")
            return Item("syntax", "too new", file, error.lineno or 1, verdict)
        return Item("syntax", "Python", file, 1, Verdict("pass", f"Python 3.{version[1]}"))

    def _facts(self) -> dict[str, Any]:
        system, version = self._snapshot.value(families.OS), self._imports.version
        facts: dict[str, Any] = {}
        if str(system) in PLATFORMS:
            facts["sys.platform"], facts["os.name"] = PLATFORMS[system]
            facts["platform.system()"] = system
        if len(version) > 1:
            facts["sys.version_info"] = (*version, "final")
            facts["sys.version_info.major"], facts["sys.version_info.minor"] = version[:2]
        return facts

    def _of_use(self, file: str, use: Use, script: Script) -> Item:
        def of_import(module: str) -> tuple[str, Verdict]:
            return self._imports.judge(module, file, self._local, script.changes_search_path)

        name, excuse = use.name, use.excuse
        if use.fallback_for and all(of_import(each)[1].status == "pass" for each in use.fallback_for):
            excuse = excuse or "a fallback that is not reached"
        if not name:
            name, verdict, excuse = "(computed)", _NOT_READ, excuse or "named only at run time"
        elif use.kind == "import":
            name, verdict = of_import(name)
            if verdict is LOCAL and self._project.is_one_file:
                fresh = [each for each in self._local.files_of(name) if each not in self._queued]
                self._pending += fresh
                self._queued.update(fresh)
        elif use.kind == "program":
            verdict = access.judge_program(name, self._project.files, self._snapshot)
        else:
            verdict = (access.judge_pip if use.kind == "pip" else access.judge_network)(self._snapshot)
        if use.function and verdict.status == "fail" and not excuse:
            verdict = verdict._replace(hint=f"Needed when {use.function}() runs. {verdict.hint}".strip())
        return Item(use.kind, name, file, use.line, verdict, excuse)


def _parse(source: bytes, version: tuple[int, int] | None = None) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a script's odd escapes are its own affair
        return ast.parse(source, feature_version=version)
