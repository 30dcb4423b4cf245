"""Where an import would come from: the standard library or an installed package."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.library_needs import SELF_CONTAINED
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.fit import access, installed, standard_library
from harness_inspector.requirements.verdict import Verdict, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families
from harness_probes.details import Details
from harness_probes.python.details import EnvironmentDetails, PackageDetails
from harness_probes.request import Question

_NAMESPACES = ("azure", "azure.ai", "azure.mgmt", "azure.storage", "google", "google.cloud")
_Providers = dict[str, list[tuple[str, str]]]  # by top-level name: an import name, and its package


class Imports:
    def __init__(self, snapshot: Snapshot, catalog: Catalog) -> None:
        self._snapshot, self._catalog = snapshot, catalog
        self._of_packages: dict[str, Verdict] = {}
        self.version = tuple(leading_numbers(str(snapshot.value(families.PYTHON))))
        self._packages = snapshot.members(families.PYTHON_PACKAGE)
        self._blind_spots = snapshot.blind_spots(families.PYTHON_PACKAGE)
        measured = {name: each.read(PackageDetails).imports for name, each in self._packages.items()}
        # Another tool's snapshot, and some system packages, record no import names.
        self._opaque = [
            name
            for name, names in measured.items()
            if not names and name not in catalog and snapshot.imported
        ]
        assumed = {
            name: catalog[name].imports if name in catalog else [name.replace("-", "_")] for name in measured
        }
        self._installed = _providers((name, names or assumed[name]) for name, names in measured.items())
        self._catalogued = _providers((name, each.imports) for name, each in catalog.items())

    def judge(self, name: str, changes_search_path: bool) -> tuple[str, Verdict]:
        """For a module, or for `module:call`: the name to show it under, and the verdict."""
        if name.startswith("."):
            return name, Verdict("fail", "not bundled", "No such module lies beside the script.")
        module, _, call = name.partition(":")
        shown, verdict = self._of_module(module, changes_search_path)
        if call and verdict.status == "pass":
            lacks = installed.of_catalog(name, self._snapshot, False)
            return f"{module}.{call}", installed.with_remarks(verdict._replace(hint=""), lacks)
        return shown, verdict

    def packages_of(self, module: str) -> list[str]:
        """Those that are known to have it, installed or not."""
        return [package for each in (self._installed, self._catalogued) for _, package in _find(each, module)]

    def _of_module(self, module: str, changes_search_path: bool) -> tuple[str, Verdict]:
        top = module.partition(".")[0]
        minor = self.version[1] if len(self.version) > 1 else None
        modules = self._snapshot.read(families.PYTHON_MODULES, EnvironmentDetails)
        standard = standard_library.judge(module, minor, self._snapshot.value(families.OS), modules.leftOut)
        # setuptools puts its own copy in the place of the one that Python dropped.
        is_setuptools = top == "distutils" and "setuptools" in self._packages
        providers = [(top, "setuptools")] if is_setuptools else _find(self._installed, module)
        if standard and (standard.status == "pass" or not providers):
            return self._with_answer(module, top, standard, "module")
        if providers:
            shown, package = min(providers, key=lambda each: self._of_package(each[1]).status != "pass")
            return self._of_installed(module, shown, package)
        if top in modules.unpackaged:
            return top, Verdict("pass", "on the search path, in no package")
        known = _find(self._catalogued, module)
        shown = known[0][0] if known else self._first_absent(module)
        return shown, self._of_absent([package for _, package in known], changes_search_path)

    def _first_absent(self, module: str) -> str:
        """A namespace such as google.cloud is shared by many packages, so the blame goes to what is under it."""
        parts = module.split(".")
        depth = 1
        while depth < len(parts):
            above = ".".join(parts[:depth])
            if above not in _NAMESPACES and not _find(self._installed, above):
                break
            depth += 1
        return ".".join(parts[:depth])

    def _of_installed(self, module: str, shown: str, package: str) -> tuple[str, Verdict]:
        verdict = self._of_package(package)
        run = self._snapshot.answers.get(Question("installed module", module))
        was_imported = run is not None and run.value is True
        if was_imported and verdict.status == "fail":
            verdict = verdict._replace(status="unverified", hint=f"{verdict.hint} It imports all the same.")
        if not was_imported:
            shown, verdict = self._with_answer(module, shown, verdict, "module")
            shown, verdict = self._with_answer(module, shown, verdict, "installed module")
        lacks = (
            () if package in SELF_CONTAINED else installed.of_catalog(module, self._snapshot, was_imported)
        )
        return shown, installed.with_remarks(verdict, lacks)

    def _with_answer(
        self, module: str, shown: str, verdict: Verdict, about: Literal["module", "installed module"]
    ) -> tuple[str, Verdict]:
        answer = self._snapshot.answers.get(Question(about, module))
        if answer is None or answer.value is True or verdict.status == "fail":
            return shown, verdict
        if answer.status == "observed":
            return module, Verdict("fail", "cannot be imported", answer.read(Details).cause or "")
        # Where no process can be started, as in a root, the files have had the last word.
        return (shown, verdict) if answer.status == "not-visible" else (module, unknown(answer))

    def _of_package(self, name: str) -> Verdict:
        if name not in self._of_packages:
            verdict = Verdict("pass", f"{name} {self._packages[name].value or ''}".strip())
            remarks = [*installed.of_requirements(name, (), self._snapshot, self._catalog)]
            if self._snapshot.value(families.PYTHON_PROOF + name) is False:
                cause = self._snapshot.read(families.PYTHON_PROOF + name, Details).cause
                remarks.append(Verdict("unverified", "", f"Its proof failed: {cause}"))
            self._of_packages[name] = installed.with_remarks(verdict, remarks)
        return self._of_packages[name]

    def _of_absent(self, packages: list[str], changes_search_path: bool) -> Verdict:
        gap = self._snapshot.gap(families.PYTHON_PACKAGE)
        if gap:
            return unknown(gap)
        for name, unseen in self._blind_spots.items():
            if name in packages or not packages:
                return unknown(unseen)._replace(
                    hint=f"It may come from a package that the list leaves out, such as {name}."
                )
        if packages:
            alternative = next(filter(None, (instead_of(each, self._snapshot) for each in packages)), "")
            return Verdict(
                "fail",
                self._snapshot.absence,
                f"It comes from {' or '.join(packages)}. {alternative}".strip(),
                has_alternative=bool(alternative),
            )
        if changes_search_path:
            hint = "The script changes sys.path. Give the folder that it adds as well."
        elif self._opaque:
            hint = f"The snapshot has no import names for {', '.join(self._opaque):.100}. {access.HOW_TO_SEE}"
        else:
            return Verdict("fail", self._snapshot.absence)
        return Verdict("unverified", "not found", hint)


def _providers(packages: Iterable[tuple[str, Sequence[str]]]) -> _Providers:
    found: _Providers = {}
    for package, names in packages:
        for name in names:
            found.setdefault(name.partition(".")[0], []).append((name, package))
    return found


def _find(providers: _Providers, module: str) -> list[tuple[str, str]]:
    """google.protobuf does not provide google.genai, though either provides google."""
    candidates = providers.get(module.partition(".")[0], ())
    return [
        (name, each)
        for name, each in candidates
        if f"{module}.".startswith(f"{name}.") or name.startswith(f"{module}.")
    ]
