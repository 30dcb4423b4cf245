"""A verdict for each skill in each sandbox."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.fit.judging import Item
from harness_inspector.requirements.verdict import Status, worst


def overall(items: Sequence[Item]) -> Status:
    return worst(each.verdict.status for each in items if not each.excuse)
