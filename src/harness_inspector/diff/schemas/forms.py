"""Takes a schema apart into forms: the alternatives that it allows, each a set of rules that all hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from harness_inspector.diff.schemas.patterns import matches
from harness_inspector.diff.schemas.reading import KINDS, Node, TooIntricate

ALL_KINDS = frozenset(KINDS.values())
_MOST_FORMS = 1000
_FOLDED_IN = {"allOf", "anyOf", "oneOf", "type", "enum"}  # a form holds all that these say
# With one of these, what `unevaluatedProperties` or `unevaluatedItems` covers depends on the value.
_VARYING = {"anyOf", "if", "dependentSchemas", "contains"}


class Form(NamedTuple):
    kinds: frozenset[str] = ALL_KINDS
    values: dict[str, str] | None = None  # the JSON text and kind of each, if only these are allowed
    nodes: tuple[Node, ...] = ()  # their unions and references are already accounted for
    excluded: tuple[tuple[str, Node], ...] = ()  # by `not`, or as the other branches of a `oneOf`
    unsettled: tuple[tuple[str, Node], ...] = ()  # `unevaluated` keywords whose reach varies

    def identity(self) -> tuple[object, ...]:
        """The same for every reference to one definition, however it is wrapped."""
        nodes = (node for node in self.nodes if node.unread or {*node.rules, *node.parts} - _FOLDED_IN)
        return self.kinds, frozenset(self.values or ()), frozenset(nodes), self.excluded, self.unsettled

    def rules(self, keyword: str) -> list[Any]:
        return [node.rules[keyword] for node in self.nodes if keyword in node.rules]

    def parts(self, keyword: str) -> list[Node]:
        return [part for node in self.nodes for part in node.named(keyword).values()]

    def names(self, keyword: str) -> dict[str, Node]:
        return {name: part for node in self.nodes for name, part in node.named(keyword).items()}

    def required(self) -> dict[str, None]:
        return dict.fromkeys(name for names in self.rules("required") for name in names)

    def unread(self) -> set[tuple[str, str]]:
        return {entry for node in self.nodes for entry in node.unread.items()}

    def unread_keywords(self) -> set[str]:
        return {keyword for keyword, _ in self.unread()}

    def item(self, index: int) -> list[Node]:
        found = (node.named("prefixItems").get(str(index)) or node.part("items") for node in self.nodes)
        return [each for each in found if each]

    def prefix_length(self) -> int:
        return max((len(node.named("prefixItems")) for node in self.nodes), default=0)

    def has_pattern_for(self, name: str) -> bool:
        return any(matches(pattern, name) is not False for pattern in self.names("patternProperties"))

    def rest_beside(self, patterns: Iterable[str]) -> list[Node]:
        """The schemas that surely apply to a property which has no name here, and matches none of these patterns."""
        nodes = [node for node in self.nodes if node.named("patternProperties").keys() <= set(patterns)]
        return [part for node in nodes for part in node.children(["additionalProperties"])]

    def member(self, name: str) -> tuple[list[Node], list[tuple[Any, Node]]]:
        """The schemas that apply to a property, and those that may, each with the patterns that would decide."""
        sure: list[Node] = []
        possible: list[tuple[Any, Node]] = []
        for node in self.nodes:
            patterns = node.named("patternProperties")
            results = {pattern: matches(pattern, name) for pattern in patterns}
            untried = frozenset(pattern for pattern, result in results.items() if result is None)
            own = [patterns[pattern] for pattern, result in results.items() if result]
            if name in node.named("properties"):
                own.append(node.named("properties")[name])
            sure += own
            possible += [(pattern, patterns[pattern]) for pattern in sorted(untried)]
            additional = node.part("additionalProperties")
            if additional and not own:
                if untried:
                    possible.append((untried, additional))
                else:
                    sure.append(additional)
        return sure, possible


class Forms:
    """Each schema is taken apart once."""

    def __init__(self) -> None:
        self._known: dict[Node, list[Form]] = {}

    def __call__(self, nodes: Iterable[Node]) -> list[Form]:
        """The forms of a value that meets all of these schemas."""
        forms = [Form()]
        for node in nodes:
            if node not in self._known:
                self._known[node] = self._expand(node)
            forms = _product(forms, self._known[node])
        return forms

    def _expand(self, node: Node) -> list[Form]:
        excluded = tuple(("not", each) for each in node.children(["not"]))
        own = Form(node.rules.get("type", ALL_KINDS), node.rules.get("enum"), (node,), excluded)
        forms = _product([own], self(node.children(["allOf"])))
        for keyword in ("anyOf", "oneOf"):
            if keyword in node.parts:
                forms = _product(forms, self._union(keyword, node.children([keyword])))
        for keyword in ("unevaluatedProperties", "unevaluatedItems"):
            if keyword in node.parts:
                forms = [_with_unevaluated(form, node, keyword) for form in forms]
        if node.rules.get("nullable"):  # OpenAPI's and Gemini's spelling
            forms.append(Form(frozenset(["null"])))
        return forms

    def _union(self, keyword: str, branches: list[Node]) -> list[Form]:
        if all(map(_is_constants, branches)):
            listed = [form.values or {} for branch in branches for form in self([branch])]
            counts = Counter(entry for values in listed for entry in values.items())
            return [
                Form(
                    values=dict(entry for entry, count in counts.items() if count == 1 or keyword == "anyOf")
                )
            ]
        if len(branches) > _MOST_FORMS:
            raise TooIntricate
        rivals = [(keyword, branch) for branch in branches if keyword == "oneOf"]
        return [
            form._replace(excluded=(*form.excluded, *rivals[:index], *rivals[index + 1 :]))
            for index, branch in enumerate(branches)
            for form in self([branch])
        ]


def _is_constants(node: Node) -> bool:
    return "enum" in node.rules and node.rules.keys() <= {"enum", "type"} and not (node.parts or node.unread)


def _product(ones: Sequence[Form], others: Sequence[Form]) -> list[Form]:
    if len(ones) * len(others) > _MOST_FORMS:
        raise TooIntricate
    return [form for one in ones for other in others if (form := _both(one, other)).kinds]


def _both(one: Form, other: Form) -> Form:
    kinds = one.kinds & other.kinds
    values = None
    lists = [each for each in (one.values, other.values) if each is not None]
    if lists:
        values = {text: kind for text, kind in lists[0].items() if kind in kinds and text in lists[-1]}
        kinds = frozenset(values.values())
    return Form(
        kinds,
        values,
        tuple(dict.fromkeys(one.nodes + other.nodes)),
        tuple(dict.fromkeys(one.excluded + other.excluded)),
        tuple(dict.fromkeys(one.unsettled + other.unsettled)),
    )


def _with_unevaluated(form: Form, node: Node, keyword: str) -> Form:
    """Where all that the form evaluates is known, the keyword is `additionalProperties` or `items` for the rest."""
    plain = "items" if keyword == "unevaluatedItems" else "additionalProperties"
    if form.parts(plain) or node.parts[keyword][""].takes_anything:
        return form
    others = [each for each in form.nodes if each is not node]
    if any(_VARYING & each.parts.keys() or each.unread for each in form.nodes) or any(
        keyword in each.parts for each in others
    ):
        return form._replace(unsettled=(*form.unsettled, (keyword, node)))
    rest = Node()
    evaluated = ("prefixItems",) if plain == "items" else ("properties", "patternProperties")
    rest.parts = {plain: node.parts[keyword], **{each: form.names(each) for each in evaluated}}
    return form._replace(nodes=(*form.nodes, rest))
