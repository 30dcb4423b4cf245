"""Finds code earlier on the search path that `import` would get in place of an installed package's."""

from __future__ import annotations

from typing import Sequence

from harness_probes.hosts.passive import Host
from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import RECORD_LIMIT, Folder, has_code


def shadow_of(host: Host, distribution: Distribution, earlier: Sequence[Folder]) -> str:
    """An editable install's code lies in another folder by design."""
    for module in () if distribution.details.editable else distribution.details.imports:
        stem = module.replace(".", "/")
        for folder in earlier:
            if module.partition(".")[0] in folder.importable and _hides(host, folder, stem, distribution):
                return f"Python finds {module} in {folder.path} first, and not the installed one."
    return ""


def _hides(host: Host, folder: Folder, stem: str, distribution: Distribution) -> bool:
    try:
        if not has_code(host, f"{folder.path}/{stem}"):
            return False
        start = host.text(f"{folder.path}/{stem}/__init__.py")
        is_a_namespace = "extend_path" in start or "declare_namespace" in start
        return not is_a_namespace and not _is_the_same_code(host, folder, stem, distribution)
    except OSError:
        return True


def _is_the_same_code(host: Host, folder: Folder, stem: str, distribution: Distribution) -> bool:
    """An image often holds the source that its project was installed from."""
    rows = distribution.host.text(f"{distribution.info}/RECORD", RECORD_LIMIT).splitlines()
    paths = (row.partition(",")[0] for row in rows if row.startswith((f"{stem}/", f"{stem}.")))
    code = [each for each in paths if each.endswith((".py", ".so"))]
    return bool(code) and all(
        host.read(f"{folder.path}/{each}") == distribution.host.read(f"{distribution.folder.path}/{each}")
        for each in code
    )
