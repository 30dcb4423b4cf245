"""A case is what one form allows of one kind of value. These are the rules on it that hold no schema."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from harness_inspector.diff.schemas.forms import Form
from harness_inspector.diff.schemas.patterns import matches
from harness_inspector.diff.schemas.reading import KINDS
from harness_inspector.diff.schemas.reasons import Reason, Why

_COUNTED = {"string": "Length", "array": "Items", "object": "Properties"}
_NUMBERS = ("integer", "number")
_LABELS = {
    "string": ("pattern", "format", "contentEncoding", "contentMediaType"),
    **dict.fromkeys(_NUMBERS, ("format",)),
}
_MOST_INTEGERS_LISTED = 100

# How tight a bound is: its number, negated for an upper one, and whether it is exclusive.
Edge = tuple[float, bool]
_OPEN: Edge = (-math.inf, False)


class Case(NamedTuple):
    form: Form
    kind: str
    text: str | None = None  # if it is a single value, its JSON

    @property
    def value(self) -> Any:
        return json.loads(self.text or "null")

    def edge(self, sign: int) -> Edge:
        """The lower (1) or upper (-1) bound of a number, or of the size of anything else."""
        if self.kind in _COUNTED:
            return sign * len(self.value) if self.text else self._size_limit(sign), False
        if self.kind not in _NUMBERS:
            return _OPEN
        if self.text:
            return sign * self.value, False
        bound = _bound_name(self.kind, sign)
        edges = [(sign * each, False) for each in self.form.rules(bound)]
        edges += [(sign * each, True) for each in self.form.rules(f"exclusive{bound.title()}")]
        if not edges:
            return _OPEN
        number, exclusive = max(edges)
        if self.kind == "integer":
            return math.floor(number) + 1 if exclusive else math.ceil(number), False
        return number, exclusive or isinstance(number, int)

    def _size_limit(self, sign: int) -> float:
        limits: list[float] = self.form.rules(_bound_name(self.kind, sign))
        if sign > 0:
            return max(*limits, 0, len(self.form.required()) if self.kind == "object" else 0)
        for node in self.form.nodes:
            if self.kind == "array" and any(each.takes_nothing for each in node.children(["items"])):
                limits.append(len(node.named("prefixItems")))
        return -min(limits, default=math.inf)

    def singles(self) -> list[Case]:
        """Each of its values, if they are few."""
        texts: list[str] = []
        if self.kind == "boolean":
            texts = ["true", "false"]
        elif self.kind == "integer" and _OPEN not in (self.edge(1), self.edge(-1)):
            lowest, highest = int(self.edge(1)[0]), -int(self.edge(-1)[0])
            if highest - lowest < _MOST_INTEGERS_LISTED:
                texts = [str(each) for each in range(lowest, highest + 1)]
        return [] if self.text else [self._replace(text=text) for text in texts]


def cases_of(form: Form) -> list[Case]:
    if form.values is not None:
        cases = [Case(form, kind, text) for text, kind in form.values.items()]
    else:
        kinds = [kind for kind in KINDS.values() if kind in form.kinds]
        cases = [Case(form, kind, "null" if kind == "null" else None) for kind in kinds]
    return [case for case in cases if not rules_out(form, case)]


def rules_out(form: Form, case: Case) -> bool:
    """Whether the form's own rules surely refuse every value of the case."""
    if case.kind not in form.kinds:
        return True
    if case.text:
        return any(each.certain for each in unmet_rules(case, form, ""))
    other = Case(form, case.kind)
    (low, low_is_open), (high, high_is_open) = (max(case.edge(sign), other.edge(sign)) for sign in (1, -1))
    return low > -high or (low == -high and (low_is_open or high_is_open))


def unmet_rules(case: Case, outer: Form, path: str) -> Iterator[Reason]:
    if outer.values is not None and case.text not in outer.values:
        yield Reason(Why.REFUSED, path, case.text) if case.text else Reason(Why.LISTED, path)
        return
    for sign in (1, -1):
        bound = _bound_name(case.kind, sign)
        # A size that only follows from `required` or `items` is reported under those.
        is_implied = case.kind in _COUNTED and not outer.rules(bound)
        if Case(outer, case.kind).edge(sign) > case.edge(sign) and not is_implied:
            yield Reason(Why.LIMIT, path, bound)
    for keyword in _LABELS.get(case.kind, ()):
        own = case.form.rules(keyword)
        for label in outer.rules(keyword):
            met = matches(label, case.value) if case.text and keyword == "pattern" else None
            if met is None and label not in own:
                yield (
                    Reason(Why.OTHER, path, keyword, False)
                    if own or case.text
                    else Reason(Why.LIMIT, path, keyword)
                )
            elif met is False:
                yield Reason(Why.REFUSED, path, case.text or "")
    if case.kind in _NUMBERS and not all(_is_multiple(case, each) for each in outer.rules("multipleOf")):
        yield Reason(Why.LIMIT, path, "multipleOf")
    if case.kind == "array" and any(outer.rules("uniqueItems")) and not _has_unique_items(case):
        yield Reason(Why.LIMIT, path, "uniqueItems")


def _bound_name(kind: str, sign: int) -> str:
    return ("min" if sign > 0 else "max") + _COUNTED.get(kind, "imum")


def _is_multiple(case: Case, factor: float) -> bool:
    steps = [case.value] if case.text else case.form.rules("multipleOf")
    if case.kind == "integer":
        steps.append(1)
    return any(Fraction(str(step)) % Fraction(str(factor)) == 0 for step in steps)


def _has_unique_items(case: Case) -> bool:
    if case.text:
        return len(set(map(json.dumps, case.value))) == len(case.value)
    return any(case.form.rules("uniqueItems")) or -case.edge(-1)[0] <= 1
