"""Where an import would come from: the project, the standard library or an installed package."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.fit import standard_library
from harness_inspector.requirements.verdict import Verdict, unknown, unusable
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families
from harness_probes.details import Details
from harness_probes.python.details import EnvironmentDetails, PackageDetails

LOCAL = Verdict("pass", "local", is_routine=True)

_Providers = dict[str, list[tuple[str, str]]]  # by top-level name: an import name, and its package


class LocalModules:
    def __init__(self, files: Sequence[str], root: str) -> None:
        self._files = set(files)
        self._by_name: dict[str, list[str]] = {}
        for file in files:
            if file.endswith((".py", ".so", ".pyd")):
                inside = posixpath.relpath(file, posixpath.dirname(root) or ".")
                for part in dict.fromkeys(inside.split("/")):
                    self._by_name.setdefault(part.partition(".")[0], []).append(file)

    def is_beside(self, top: str, script: str) -> bool:
        """A script's own folder comes first on the path. A package's does not."""
        folder = posixpath.dirname(script)
        here = [
            posixpath.join(folder, each) in self._files
            for each in ("__init__.py", f"{top}.py", f"{top}/__init__.py")
        ]
        return not here[0] and any(here)

    def files_of(self, top: str) -> list[str]:
        return self._by_name.get(top, [])


class Imports:
    def __init__(self, snapshot: Snapshot, catalog: Catalog) -> None:
        self._snapshot = snapshot
        self.version = tuple(leading_numbers(str(snapshot.value(families.PYTHON))))
        self._packages = snapshot.members(families.PYTHON_PACKAGE)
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

    def judge(
        self, module: str, script: str, local: LocalModules, changes_search_path: bool
    ) -> tuple[str, Verdict]:
        """The name to show it under, and the verdict."""
        top = module.partition(".")[0]
        if local.is_beside(top, script):
            return top, LOCAL
        minor = self.version[1] if len(self.version) > 1 else None
        modules = self._snapshot.read(families.PYTHON_MODULES, EnvironmentDetails)
        standard = standard_library.judge(module, minor, self._snapshot.value(families.OS), modules.leftOut)
        # setuptools puts its own copy in the place of the one that Python dropped.
        is_setuptools = top == "distutils" and "setuptools" in self._packages
        providers = [(top, "setuptools")] if is_setuptools else _find(self._installed, module)
        if standard and (standard.status == "pass" or not providers):
            return top, standard
        if providers:
            return min(
                ((name, self._of_package(package)) for name, package in providers),
                key=lambda each: each[1].status != "pass",
            )
        if top in modules.unpackaged:
            return top, Verdict("pass", "on the search path, in no package")
        known = _find(self._catalogued, module)
        if local.files_of(top) and not known:
            return top, LOCAL
        shown = known[0][0] if known else ".".join(module.split(".")[: 1 + (top in self._installed)])
        return shown, self._of_absent([package for _, package in known], changes_search_path)

    def _of_package(self, name: str) -> Verdict:
        package = self._packages[name]
        fault = self._snapshot.fault(package.id)
        if fault:
            return unusable(name, fault)
        if self._snapshot.value(families.PYTHON_PROOF + name) is False:
            cause = self._snapshot.read(families.PYTHON_PROOF + name, Details).cause
            return Verdict("unverified", f"{name} {package.value}", f"Its proof failed: {cause}")
        return Verdict("pass", f"{name} {package.value or ''}".strip())

    def _of_absent(self, packages: list[str], changes_search_path: bool) -> Verdict:
        gap = self._snapshot.gap(families.PYTHON_PACKAGE)
        if gap:
            return unknown(gap)
        for name, unseen in self._snapshot.blind_spots(families.PYTHON_PACKAGE).items():
            if name in packages or not packages:
                return unknown(unseen)._replace(
                    hint=f"It may come from a package that the list leaves out, such as {name}."
                )
        if packages:
            alternative = next(filter(None, (instead_of(each, self._snapshot) for each in packages)), "")
            return Verdict("fail", "absent", f"It comes from {' or '.join(packages)}. {alternative}".strip())
        if changes_search_path:
            hint = "The script changes sys.path. Give the folder that it adds as well."
        elif self._opaque:
            hint = f"The snapshot has no import names for {', '.join(self._opaque):.100}. Capture with harness-inspector."
        else:
            return Verdict("fail", "absent")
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
