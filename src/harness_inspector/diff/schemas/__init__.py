"""Whether a change to a tool's JSON Schema can break its callers.

A change is safe only when that is shown for every keyword. `reading` knows the keywords, `forms` takes unions
apart, `comparison` holds one schema against the other, and `reasons` puts what it finds into words.
"""

from __future__ import annotations

from typing import Any

from harness_inspector.diff.model import Impact
from harness_inspector.diff.schemas.reading import Document, TooIntricate
from harness_inspector.diff.schemas.reasons import Role, summarise


def impact(old: Any, new: Any) -> Impact:
    """For parameters: is a call refused that was taken? A new optional parameter is safe."""
    return _judge(old, new, Role.INPUT)


def output_impact(old: Any, new: Any) -> Impact:
    """For results: can one come back that was ruled out? A new field is safe."""
    return _judge(new, old, Role.OUTPUT)


def _judge(inner: Any, outer: Any, role: Role) -> Impact:
    # Reports read schemas too, and need none of this.
    from harness_inspector.diff.schemas.comparison import Comparison

    try:
        return summarise(Comparison(Document(inner), Document(outer)).reasons(role), role)
    except (TooIntricate, RecursionError):
        return Impact(why="the schema is too intricate to judge", undecided=True)
