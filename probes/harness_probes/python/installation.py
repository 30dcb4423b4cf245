"""A Python environment, however it was found."""

from __future__ import annotations

from typing import NamedTuple


class Installation(NamedTuple):
    executable: str
    version: str | None  # None if the files on disk do not give all three numbers
    implementation: str
    search_path: list[str]
    running: bool
