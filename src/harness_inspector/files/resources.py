"""Reads the product's own data files, from disk or from the skill bundle."""

from __future__ import annotations

import os


def resource(name: str) -> bytes:
    """The name is relative to the package, as in `catalog/tasks.json`."""
    # What pkgutil.get_data does, without the time that it takes to import.
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), *name.split("/"))
    data: bytes = __spec__.loader.get_data(path)  # type: ignore[union-attr]
    return data
