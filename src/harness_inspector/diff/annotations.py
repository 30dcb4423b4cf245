"""Whether an MCP tool withdraws a promise about its effects, on which a client may skip asking its user."""

from __future__ import annotations

from typing import Any

from harness_inspector.diff.model import Impact

# Each hint's default in MCP's ToolAnnotations, which is the value that promises nothing, and what that means.
_HINTS = {
    "readOnlyHint": (False, "the tool may now change things"),
    "destructiveHint": (True, "the tool may now delete or overwrite"),
    "idempotentHint": (False, "a repeated call may now have more effect"),
    "openWorldHint": (True, "the tool may now reach outside systems"),
}
_AS_A_TASK = "taskRequired"  # our word for MCP's execution.taskSupport: "required"
_IMPLIED_BY_READ_ONLY = ("destructiveHint", "idempotentHint")


def impact(old: Any, new: Any) -> Impact:
    if not (_is_hints(old) and _is_hints(new)):
        return Impact(why="the annotations are not all true or false", undecided=True)
    reasons = []
    for hint, (default, meaning) in _HINTS.items():
        implied = hint in _IMPLIED_BY_READ_ONLY and new.get("readOnlyHint") and hint not in new
        if old.get(hint, default) != default and new.get(hint, default) == default and not implied:
            change = f"turned {str(default).lower()}" if hint in new else "was dropped"
            reasons.append(f"{hint} {change}, so {meaning}")
    if new.get(_AS_A_TASK) and not old.get(_AS_A_TASK):
        reasons.append("the tool must now be called as a task")
    if reasons:
        return Impact(True, "; ".join(reasons))
    unknown = sorted(hint for hint in {*old, *new} - {*_HINTS, _AS_A_TASK} if old.get(hint) != new.get(hint))
    if unknown:
        return Impact(why=f"MCP does not define {', '.join(unknown)}, which changed", undecided=True)
    return Impact()


def _is_hints(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(each, bool) for each in value.values())
