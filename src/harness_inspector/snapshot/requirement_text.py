"""packaging's parsers, with None for any text that they cannot take."""

from __future__ import annotations

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet


def parse_requirement(text: str) -> Requirement | None:
    try:
        return Requirement(text)
    except (ValueError, RecursionError):
        return None


def parse_specifier(text: str) -> SpecifierSet | None:
    try:
        return SpecifierSet(text)
    except ValueError:
        return None
