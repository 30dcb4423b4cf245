"""What a name may have meant, where nothing has just that name."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence

from harness_inspector.catalog import search, tasks
from harness_inspector.catalog.libraries import Catalog, describe
from harness_inspector.requirements.verdict import near_miss
from harness_inspector.show.asking import AGENTS, Ask, key
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.python.details import PackageDetails

_FORMATS = {"excel": "xlsx", "word": "docx", "powerpoint": "pptx"}
_KINDS_OF_FONT = (
    "arabic armenian asian bengali chinese cjk cyrillic devanagari emoji farsi french georgian german greek hebrew hindi"
    " japanese korean latin persian polish russian spanish tamil thai turkish ukrainian unicode urdu vietnamese"
    " barcode bold condensed handwriting italic math mono monospace monospaced sans sans-serif script serif symbol"
)
_SHORTEST_PART = 4
_MOST_FONTS, _MOST_NAMED, _MOST_LISTED = 20, 8, 40


def fonts(name: str, snapshot: Snapshot) -> list[str]:
    """A font's files are named for its family and style."""
    start = key(name)
    found = [each for each in snapshot.members(families.FONT) if key(each).startswith(start)]
    return found[:_MOST_FONTS] if len(start) >= _SHORTEST_PART else []


def containing(name: str, names: Iterable[str]) -> list[str]:
    """Those that have the name as whole words: `github-copilot-sdk` has `Copilot SDK`, and pycryptodome no pycrypto."""
    letters = "|".join(
        "[-_. ]?".join(map(re.escape, each)) for each in {key(name), _FORMATS.get(key(name), key(name))}
    )
    words = re.compile(f"(?i)(?<![a-z])(?:{letters})(?![a-z])")
    return [each for each in names if words.search(each)]


def is_a_kind_of_font(ask: Ask) -> bool:
    """Only the names of font files are read, and those need not say which scripts or style a font has."""
    return families.FONT in ask.kinds[:1] and bool(
        set(ask.name.lower().split()) <= set(_KINDS_OF_FONT.split())
    )


def may_be_meant(ask: Ask, snapshot: Snapshot) -> list[str]:
    if ask.is_known_software or ask.is_known_font or ask.is_an_id:
        return []
    # A font's file may be named for another style than its family is, as DejaVuSans-ExtraLight for DejaVu Sans Light.
    words = ask.name.split()
    if families.FONT in ask.kinds and words[2:] and (relatives := fonts(" ".join(words[:2]), snapshot)):
        return relatives
    kinds = [kind for kind in (families.PYTHON_PACKAGE, *AGENTS) if kind in ask.kinds]
    modules = sorted(sys.stdlib_module_names) if families.PYTHON_PACKAGE in kinds else []
    there = [
        *(name for kind in kinds for name in snapshot.members(kind)),
        *(each for each in modules if each[0] != "_"),
    ]
    # Postgres is short for postgresql.
    longer = (
        snapshot.members(families.SYSTEM_PACKAGE)
        if ask.is_of_any_kind and len(ask.name) > _SHORTEST_PART
        else ()
    )
    found = [*containing(ask.name, there), *(each for each in longer if each.startswith(ask.name.lower()))]
    return list(dict.fromkeys(found)) or _described_as(ask, snapshot)


def _described_as(ask: Ask, snapshot: Snapshot) -> list[str]:
    """A word such as "tokenizer" names a kind of thing, and a package's summary may say that it is one."""
    if not (ask.is_of_any_kind and ask.name.isalpha()):
        return []
    packages = snapshot.members(families.PYTHON_PACKAGE).items()
    summaries = {each.read(PackageDetails).summary: name for name, each in packages}
    return [summaries[each] for each in containing(ask.name, summaries)]


def stand_in(ask: Ask, snapshot: Snapshot) -> str:
    for each in ask.stand_ins:
        is_there = (
            fonts(each.name, snapshot)
            if each.kind is families.FONT
            else snapshot.value(each.kind + each.name)
        )
        if is_there and not each.is_carried:
            return f"{each.name} is there, and by the catalog it {each.how}."
    return ""


def same_module(ask: Ask, snapshot: Snapshot, catalog: Catalog) -> str:
    """As opencv-python-headless gives the module of opencv-python."""
    for module in (each for name in ask.packages for each in catalog[name].imports[:1]):
        for name, finding in snapshot.members(families.PYTHON_PACKAGE).items():
            if name not in ask.packages and module in describe(name, finding, catalog).imports:
                return f"But {name} is there, and provides `import {module}` too."
    return ""


def hint(ask: Ask, meant: Sequence[str], snapshot: Snapshot) -> str:
    if meant:
        return f"It may mean one of these, so ask again by that name: {', '.join(meant[:_MOST_NAMED])}."
    if alike := stand_in(ask, snapshot):
        return alike
    if ask.is_known_software:
        wanted = [*ask.packages, *ask.providers, *(f"program:{each}" for each in ask.programs)]
        return next(filter(None, (tasks.instead_of(each, snapshot) for each in wanted)), "")
    if is_a_kind_of_font(ask):
        return "Only the names of font files are known, and not what each can draw. To list them, show fonts."
    if ask.is_known_font:
        return ""
    if ask.is_of_any_kind and " " in ask.name:
        nearest = "; ".join(task.title for task in search.matching_tasks(ask.name, tasks.load()))
        return "No task of the catalog is just that." + (f" The nearest: {nearest}." if nearest else "")
    there = [name for kind in ask.kinds if kind is not families.FONT for name in snapshot.members(kind)]
    if ask.kinds[0] in AGENTS and 0 < len(there) <= _MOST_LISTED:
        return f"These are there: {', '.join(there)}."
    return near_miss(ask.name, there)
