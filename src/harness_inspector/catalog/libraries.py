"""The catalog of libraries: ours, and a user's in the explorer's YAML format."""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.files.reading import display_name, read_bytes
from harness_inspector.files.resources import resource
from harness_probes.model import Finding
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails
from harness_probes.redact import public_url, scrub

UNCATALOGUED = "Uncatalogued"


class Origin(Enum):
    """Where a library's description came from."""

    CATALOG = "catalog"
    USER = "your catalog"
    PACKAGE = "package metadata"
    NONE = ""


class Library(NamedTuple):
    imports: Sequence[str]
    category: str
    description: str
    docs: str
    tags: Sequence[str] = ()
    origin: Origin = Origin.CATALOG


Catalog = dict[str, Library]


def load(users_file: str | None = None) -> Catalog:
    catalog = dict(_ours())
    if users_file is not None:
        _add_users(catalog, users_file)
    return catalog


@cache
def _ours() -> Catalog:
    return {name: Library(**entry) for name, entry in json.loads(resource("catalog/libraries.json")).items()}


@cache
def names() -> frozenset[str]:
    return frozenset(load())


def describe(name: str, package: Finding | None, catalog: Catalog) -> Library:
    """Import names that were measured win over the catalog's. For the rest, the package's own words come second."""
    details = package.read(PackageDetails) if package else PackageDetails()
    summary, url = details.summary, details.url
    known = catalog.get(name)
    if known is None or not known.description:
        fallback = known or Library((), UNCATALOGUED, "", "")
        known = fallback._replace(
            description=summary, docs=fallback.docs or url, origin=Origin.PACKAGE if summary else Origin.NONE
        )
    public = [each for each in details.imports if not each.startswith("_")]
    if public:
        return known._replace(imports=sorted(public, key=lambda each: each not in known.imports))
    return known


def _add_users(catalog: Catalog, path: str) -> None:
    from harness_inspector.files.yaml_reading import SIZE_LIMIT, YamlFile

    document = YamlFile(read_bytes(path, SIZE_LIMIT), display_name(path))
    data = document.unambiguous_value()
    if not isinstance(data, dict) or not isinstance(data.get("libraries"), list):
        raise InputError(
            f'{document.name} is not a catalog: it needs a list under "libraries", each entry with a name.'
        )
    for index, entry in enumerate(data["libraries"]):
        try:
            name, library = _users_entry(entry, catalog)
        except ValueError as error:
            raise InputError(
                f"{document.name}: line {document.lines['libraries', index]}: {error}."
            ) from None
        catalog[name] = library


def _users_entry(entry: Any, catalog: Catalog) -> tuple[str, Library]:
    if not isinstance(entry, dict) or not entry.get("name"):
        raise ValueError('a library needs a "name"')
    keys = ("name", "import_name", "category", "description", "documentation_url")
    for key in keys:
        if not isinstance(entry.get(key) or "", str):
            raise ValueError(f'"{key}" should be text')
    name, module, category, description, docs = ((entry.get(key) or "").strip() for key in keys)
    tags = entry.get("tags") or []
    ours = catalog.get(normalise(name)) or Library((), UNCATALOGUED, "", "")
    return normalise(name), Library(
        [module] if module else ours.imports,
        category or ours.category,
        scrub(description) or ours.description,
        public_url(docs) or ours.docs,
        [str(each) for each in (tags if isinstance(tags, list) else [tags])],
        Origin.USER if description else ours.origin,
    )
