"""What a name may have meant, where nothing has just that name."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence

from harness_inspector.catalog import search, tasks
from harness_inspector.requirements.verdict import near_miss
from harness_inspector.show.asking import AGENTS, FONTS_ALIKE, Ask, key
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

_FORMATS = {"excel": "xlsx", "word": "docx", "powerpoint": "pptx"}
_KINDS_OF_FONT = (
    "arabic armenian asian bengali chinese cjk cyrillic devanagari emoji farsi french georgian german greek hebrew hindi"
    " japanese korean latin persian polish russian spanish tamil thai turkish ukrainian unicode urdu vietnamese"
    " barcode bold condensed handwriting italic math mono monospace monospaced sans sans-serif script serif symbol"
)
_ONLY_INSTALLED_FONTS = (
    "Only the system's font folders were searched. A library such as reportlab may carry its own."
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
    if ask.is_known_software or ask.is_an_id:
        return []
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
    return list(dict.fromkeys(found))


def hint(ask: Ask, meant: Sequence[str], snapshot: Snapshot) -> str:
    if meant:
        return f"It may mean one of these, so ask again by that name: {', '.join(meant[:_MOST_NAMED])}."
    if "chrome" in ask.programs and snapshot.value(families.PROGRAM + "chromium"):
        return "Chromium, which it is built on, is there."
    if ask.is_known_software:
        wanted = [*ask.packages, *ask.providers, *(f"program:{each}" for each in ask.programs)]
        return next(filter(None, (tasks.instead_of(each, snapshot) for each in wanted)), "")
    if is_a_kind_of_font(ask):
        return "Only the names of font files are known, and not what each can draw. To list them, show fonts."
    if (alike := FONTS_ALIKE.get(key(ask.name))) and fonts(alike, snapshot):
        return f"{alike} is there, which has the same measures. {_ONLY_INSTALLED_FONTS}"
    if ask.kinds[0] is families.FONT:
        return _ONLY_INSTALLED_FONTS
    if ask.is_of_any_kind and " " in ask.name:
        nearest = "; ".join(task.title for task in search.matching_tasks(ask.name, tasks.load()))
        return "No task of the catalog is just that." + (f" The nearest: {nearest}." if nearest else "")
    there = [name for kind in ask.kinds if kind is not families.FONT for name in snapshot.members(kind)]
    if ask.kinds[0] in AGENTS and 0 < len(there) <= _MOST_LISTED:
        return f"These are there: {', '.join(there)}."
    return near_miss(ask.name, there)
