"""Work that many rules share, done once for each snapshot."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from harness_inspector.snapshot.model import Snapshot

Function = TypeVar("Function", bound=Callable[..., Any])


def once_per_snapshot(function: Function) -> Function:
    """For a function of a snapshot and hashable arguments. The answers go when the snapshot does."""

    @wraps(function)
    def remembering(snapshot: Snapshot, *arguments: Any) -> Any:
        answers = vars(snapshot).setdefault("_answers", {})
        if (function, arguments) not in answers:
            answers[function, arguments] = function(snapshot, *arguments)
        return answers[function, arguments]

    return cast(Function, remembering)
