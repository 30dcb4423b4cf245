"""One rule of a policy, ready to be held against a snapshot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness_inspector.requirements.verdict import Verdict
from harness_inspector.snapshot.model import Snapshot
from harness_probes.request import Question

Judge = Callable[[Snapshot], Verdict]


class Rule(NamedTuple):
    name: str
    # Most rules expect one thing. `consistent` has a pair for each complaint.
    apply: Callable[[Snapshot], list[tuple[str, Verdict]]]
    where: str = ""
    warning: bool = False
    program: str = ""  # the one that it requires, which a capture then looks into
    questions: Sequence[Question] = ()
    needs_network: bool = False
    package: str = ""  # the Python package that it requires, whose files a capture then goes through
    reads: Sequence[str] | None = None  # the families that it looks at, beside its answers. None is any.


def rule(
    name: str, expected: str, judge: Judge, *questions: Question, reads: Sequence[str] | None = None
) -> Rule:
    return Rule(name, lambda snapshot: [(expected, judge(snapshot))], questions=questions, reads=reads)
