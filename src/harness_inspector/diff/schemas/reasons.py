"""What a comparison of schemas finds, and how that is said."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from harness_inspector.diff.model import Impact

_MOST_NAMED = 3
_LONGEST_DETAIL = 80


class Role(Enum):
    INPUT = "input"  # the old schema must lie within the new one
    OUTPUT = "output"  # the new schema must lie within the old one
    EXACT = "exact"  # a part of a condition, where no allowance is made for new parameters or fields


class Why(Enum):
    """As it is said of parameters, and of results."""

    REFUSED = "{} no longer takes {}", "{} may now be {}"
    FORBIDDEN = "{} is no longer accepted", "{} may now be present"
    LISTED = "{} is now limited to a list of values", "{} is no longer limited to a list of values"
    LIMIT = "{} has a stricter {}", "{} has a looser {}"
    REQUIRED = "{} is now required", "{} is no longer required"
    NEEDED = "{} is now required with {}", "{} is no longer required with {}"
    REMOVED = "{} was removed", "{} was removed"
    OTHER = "{} has another {}", "{} has another {}"
    WITHHELD = "{} has its {} withheld on one side", "{} has its {} withheld on one side"
    DEFAULT = "the default of {} went from {}", "the default of {} went from {}"


class Reason(NamedTuple):
    why: Why
    path: str
    detail: str = ""
    certain: bool = True

    @property
    def matters(self) -> bool:
        """Another default refuses no call, but is worth knowing."""
        return self.why is not Why.DEFAULT


def doubted(reasons: Iterable[Reason]) -> list[Reason]:
    return [each._replace(certain=False) for each in reasons]


def summarise(reasons: list[Reason], role: Role) -> Impact:
    faults = [each for each in reasons if each.matters]
    certain = [each for each in faults if each.certain]
    details: dict[tuple[Why, str], dict[str, None]] = {}
    for each in [*(certain or faults), *(each for each in reasons if not each.matters)]:
        details.setdefault((each.why, each.path), {})[each.detail] = None
    sentences = [_sentence(why, path, list(found), role) for (why, path), found in details.items()]
    if len(sentences) > _MOST_NAMED:
        sentences[_MOST_NAMED:] = [f"and {len(sentences) - _MOST_NAMED} more"]
    return Impact(bool(certain), "; ".join(sentences), bool(faults and not certain))


def _sentence(why: Why, path: str, details: list[str], role: Role) -> str:
    if why is Why.REFUSED and "number" in details and "integer" in details:
        details.remove("integer")
    detail = ", ".join(details)
    if len(detail) > _LONGEST_DETAIL:
        detail = f"{detail[:_LONGEST_DETAIL]}..."
    if path == "*":
        path = "an undeclared property"
    of_input, of_output = why.value
    return str(of_output if role is Role.OUTPUT else of_input).format(path or f"the {role.value}", detail)
