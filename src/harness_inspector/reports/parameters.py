"""A tool's parameters, as a caller meets them once references and unions are followed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness_inspector.diff.schemas.forms import ALL_KINDS, Form, Forms
from harness_inspector.diff.schemas.reading import KINDS, Document, Node, TooIntricate

_DEEPEST = 3
_MOST_NESTED = 200
_LIMITS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "multipleOf": "a multiple of {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "at least {} in the list",
    "maxItems": "at most {} in the list",
    "format": "format {}",
    "pattern": "matching {}",
}


class Parameter(NamedTuple):
    path: tuple[str, ...]
    type: str
    required: bool | None  # None if that depends on the other parameters
    allowed: str
    description: str


def parameters(schema: Any) -> list[Parameter] | None:
    """The required ones come first, each with its fields. None if the schema is too intricate to list."""
    try:
        reader = _Reader(Document(schema))
        return list(reader.members(reader.forms([reader.document.root]), ()))
    except (TooIntricate, RecursionError):
        return None


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.forms = document, Forms()
        self._conditional = document.conditional_names()
        self._listed = 0

    def members(self, forms: Sequence[Form], above: tuple[str, ...]) -> Iterator[Parameter]:
        objects = [
            (form, form.names("properties"), form.required()) for form in forms if "object" in form.kinds
        ]
        names = {name: None for _, named, required in objects for name in (*named, *required)}
        needed = {name: [name in required for _, _, required in objects] for name in names}
        dependent = {
            name
            for form, _, _ in objects
            for rule in form.rules("dependentRequired")
            for others in rule.values()
            for name in others
        }
        for name in sorted(names, key=lambda name: not all(needed[name])):
            schemas = [form.member(name)[0] for form, named, _ in objects if name in named]
            own = [each for nodes in schemas or [[]] for each in self.forms(nodes)]
            items = [each for form in own if form.kinds == {"array"} for each in self.forms(form.item(0))]
            depends = any(needed[name]) or name in self._conditional or name in dependent
            nodes = [node for each in schemas for node in each] + [
                node for form in own for node in form.nodes
            ]
            self._listed += 1
            yield Parameter(
                (*above, name),
                _type(own, items),
                True if all(needed[name]) else None if depends else False,
                _allowed(own, items, nodes),
                next((node.description for node in nodes if node.description), ""),
            )
            if len(above) + 1 < _DEEPEST and self._listed < _MOST_NESTED:
                yield from self.members([*own, *items], (*above, name))


def _type(forms: Sequence[Form], items: Sequence[Form] = ()) -> str:
    kinds = {kind for form in forms for kind in form.kinds}
    if kinds == ALL_KINDS:
        return "not known" if any(form.unread() for form in forms) else "any"
    if "number" in kinds:
        kinds.discard("integer")
    names = [kind for kind in reversed(KINDS.values()) if kind in kinds]
    words = [f"array of {_type(items)}" if items and kind == "array" else kind for kind in names]
    return " or ".join(words) or "nothing"


def _allowed(forms: Sequence[Form], items: Sequence[Form], nodes: Sequence[Node]) -> str:
    choices = [(_limits(form), form) for form in forms if form.kinds != {"null"}]
    words = (
        [text or f"any {_type([form])}" for text, form in choices] if any(text for text, _ in choices) else []
    )
    notes = [" or ".join(dict.fromkeys(words))]
    if items and (of_items := _allowed(items, (), ())):
        notes.append(f"each {of_items}")
    notes += [f"default {node.default}" for node in nodes if node.default][:1]
    return "; ".join(filter(None, notes))


def _limits(form: Form) -> str:
    if form.values is not None:
        return ", ".join(form.values)
    return ", ".join(words.format(each) for keyword, words in _LIMITS.items() for each in form.rules(keyword))
