"""Finds the reasons why a value that an inner schema allows may be refused by an outer one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from harness_inspector.diff.schemas.cases import Case, cases_of, rules_out, unmet_rules
from harness_inspector.diff.schemas.forms import ALL_KINDS, Form, Forms
from harness_inspector.diff.schemas.reading import (
    ANYTHING,
    WITHHELD,
    Document,
    Node,
    Sameness,
    TooIntricate,
    names_in,
)
from harness_inspector.diff.schemas.reasons import Reason, Role, Why, doubted

_MOST_STEPS = 200_000
_DEEPEST_DISCRIMINATOR = 2
# Where one of these was withheld or cannot be read, a schema may allow far less than it seems to.
_DECISIVE = {"type", "enum", "const", "$ref", "schema"}
_TEXT = Node(type=frozenset(["string"]))


class Comparison:
    def __init__(self, inner: Document, outer: Document) -> None:
        self._roots = inner.root, outer.root
        self._conditional_names = inner.conditional_names()
        self._forms = Forms()
        self._same = Sameness()
        self._faulty: dict[tuple[object, ...], list[Reason]] = {}
        self._sound: dict[tuple[object, ...], list[Reason]] = {}
        self._steps = 0

    def reasons(self, role: Role) -> list[Reason]:
        inner, outer = self._roots
        return self._of_schemas([inner], [outer], "", role)

    def _step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooIntricate

    def _of_schemas(
        self, inner: Sequence[Node], outer: Sequence[Node], path: str, role: Role
    ) -> list[Reason]:
        """Each side is all the schemas that apply to one place."""
        if len(inner) == len(outer) and all(map(self._same, inner, outer)):
            return []
        sides = self._forms(inner), self._forms(outer)
        found = self._once(*sides, path, role)
        old, new = map(_default, reversed(sides) if role is Role.OUTPUT else sides)
        if old != new and all(sides):
            return [Reason(Why.DEFAULT, path, f"{old:.35} to {new:.35}"), *found]
        return found

    def _once(self, inner: list[Form], outer: list[Form], path: str, role: Role) -> list[Reason]:
        """A definition that is used in several places is judged, and named, where it is first met."""
        key = tuple(map(Form.identity, inner)), tuple(map(Form.identity, outer)), role, not path
        for known in (self._faulty, self._sound):
            if key in known:
                return known[key]
        # A recursive type is taken to be sound while it is judged. If it is not, what relied on that is forgotten.
        settled = len(self._sound)
        self._sound[key] = []
        found = list(dict.fromkeys(self._of_forms(inner, outer, path, role)))
        if _any_matters(found):
            while len(self._sound) > settled:
                self._sound.popitem()
            self._faulty[key] = found
        else:
            self._sound[key] = found
        return found

    def _lies_within(self, inner: Sequence[Node], outer: Node) -> bool:
        return not _any_matters(self._of_schemas(inner, [outer], "", Role.EXACT))

    def _of_forms(self, inner: list[Form], outer: list[Form], path: str, role: Role) -> Iterator[Reason]:
        # Forms that differ only in what was withheld look alike, and one cannot stand in for two.
        for keyword in sorted(_withheld(inner) - _withheld(outer)):
            yield Reason(Why.WITHHELD, path, keyword, False)
        for form in inner:
            for case in cases_of(form):
                found = self._of_case(case, outer, path, role)
                if _any_matters(found) and self._holds_after_all(case, outer, path, role):
                    continue
                # A form that was split in several may still be covered by them together.
                if found and self._may_be_split(case, inner, outer):
                    found = doubted(found)
                yield from found

    def _holds_after_all(self, case: Case, outer: list[Form], path: str, role: Role) -> bool:
        """Its values may be few enough to try, and some or all may have been excluded on its own side."""
        return all(
            rules_out(each.form, each)
            or (each is not case and not _any_matters(self._of_case(each, outer, path, role)))
            or any(self._is_covered(each, node) for _, node in each.form.excluded)
            for each in case.singles() or [case]
        )

    def _may_be_split(self, case: Case, inner: list[Form], outer: list[Form]) -> bool:
        if case.text or len(outer) < 2:
            return False
        before, after = ([form for form in side if not self._is_apart(case, form)] for side in (inner, outer))
        required = case.form.required().keys()
        if case.kind == "object" and all(form.required().keys() - required for form in after):
            return False
        return len(after) > max(len(before), 1) and any(form.values is None for form in after)

    def _of_case(self, case: Case, outer: list[Form], path: str, role: Role) -> list[Reason]:
        """It needs one form that takes it all. If there is none, the nearest one says why."""
        candidates = [form for form in outer if case.kind in form.kinds]
        if not candidates:
            why = Why.REFUSED if outer else Why.FORBIDDEN
            is_only_type = case.form.kinds <= {case.kind, "integer"}
            certain = is_only_type or not _DECISIVE & case.form.unread_keywords()
            return [Reason(why, path, case.text or case.kind, certain)]
        if len(candidates) > 1:
            candidates = [form for form in candidates if not self._is_apart(case, form)] or candidates
        attempts = []
        for form in candidates:
            attempts.append(self._of_form(case, form, path, role))
            if not attempts[-1]:
                break
        return min(attempts, key=_distance)

    def _is_covered(self, case: Case, node: Node) -> bool:
        return not self._is_apart_from(case, node) and not _any_matters(
            self._of_case(case, self._forms([node]), "", Role.EXACT)
        )

    def _of_form(self, case: Case, outer: Form, path: str, role: Role) -> list[Reason]:
        self._step()
        unread = case.form.unread_keywords()
        found = [
            each._replace(certain=False) if each.detail in unread else each
            for each in unmet_rules(case, outer, path)
        ]
        if case.kind in ("object", "array"):
            of_parts = self._of_object if case.kind == "object" else self._of_array
            # The parts of a constant are not declared anywhere, and are not looked into.
            inside = of_parts(case, outer, path, Role.EXACT if case.text else role)
            found += doubted(inside) if case.text else inside
        if _DECISIVE & unread:
            found = doubted(found)
        for keyword, text in sorted(case.form.unread() ^ outer.unread()):
            found.append(Reason(Why.WITHHELD if text == WITHHELD else Why.OTHER, path, keyword, False))
        if not any(each.certain and each.matters for each in found):
            found += self._of_conditions(case, outer, path, role)
        return found

    def _of_conditions(self, case: Case, outer: Form, path: str, role: Role) -> Iterator[Reason]:
        for keyword, node in outer.unsettled:
            applies = case.kind == ("array" if keyword == "unevaluatedItems" else "object")
            if applies and not any(self._same(own, node) for own in case.form.nodes):
                yield Reason(Why.OTHER, path, keyword, False)
        for keyword, node in outer.excluded:
            if self._never_meets(case, node, path, role):
                continue
            if not any(self._lies_within([node], own) for _, own in case.form.excluded):
                if case.text and self._is_covered(case, node):
                    yield Reason(Why.REFUSED, path, case.text)
                else:
                    yield Reason(Why.OTHER, path, keyword, False)
        for node in outer.nodes:
            condition = node.part("if")
            if condition and not self._meets_conditional(case, condition, node, path, role):
                yield Reason(Why.OTHER, path, "if, then or else", False)

    def _meets_conditional(self, case: Case, condition: Node, outer: Node, path: str, role: Role) -> bool:
        twins = [
            node
            for node in case.form.nodes
            if (own := node.part("if"))
            and self._lies_within([own], condition)
            and self._lies_within([condition], own)
        ]
        for keyword in ("then", "else"):
            branch = outer.part(keyword)
            if branch is None or self._is_covered(case, branch):
                continue
            if keyword == "then":
                is_idle = self._never_meets(case, condition, path, role)
            else:
                is_idle = self._is_covered(case, condition)
            if not is_idle and not self._lies_within(
                [node.part(keyword) or ANYTHING for node in twins], branch
            ):
                return False
        return True

    def _of_array(self, case: Case, outer: Form, path: str, role: Role) -> Iterator[Reason]:
        inner, most_items = case.form, -case.edge(-1)[0]
        rest = max(inner.prefix_length(), outer.prefix_length())
        indexes = range(int(min(rest + 1, most_items)))
        for index in indexes:
            if outer.item(index):
                place = f"{path}[{index}]" if index < rest else f"{path}[]"
                yield from self._of_schemas(inner.item(index), outer.item(index), place, role)
        for node in outer.nodes:
            wanted = node.part("contains")
            if wanted is None:
                continue
            # How many items surely match, and how many can.
            all_match = all(self._lies_within(inner.item(index), wanted) for index in indexes)
            fewest, most = case.edge(1)[0] if all_match else 0, most_items
            certain = True
            for own in inner.nodes:
                if had := own.part("contains"):
                    narrower, wider = self._lies_within([had], wanted), self._lies_within([wanted], had)
                    fewest = max(fewest, own.rules.get("minContains", 1) if narrower else 0)
                    most = min(most, own.rules.get("maxContains", math.inf) if wider else math.inf)
                    certain = certain and narrower and wider
            why = Why.LIMIT if certain else Why.OTHER
            if fewest < node.rules.get("minContains", 1):
                yield Reason(why, path, "minContains" if "minContains" in node.rules else "contains", certain)
            if most > node.rules.get("maxContains", math.inf):
                yield Reason(why, path, "maxContains", certain)

    def _of_object(self, case: Case, outer: Form, path: str, role: Role) -> Iterator[Reason]:
        inner = case.form
        required = inner.required()
        prefix = f"{path}." if path else ""
        unknown = {keyword for keyword, _ in inner.unread() ^ outer.unread()}
        for name in outer.required():
            if name not in required:
                yield Reason(Why.REQUIRED, prefix + name, certain=not unknown & {"required", "$ref"})
        removed = self._removed(inner, outer, role)
        for name in removed:
            yield Reason(Why.REMOVED, prefix + name, certain=not unknown & {"properties", "$ref"})
        unsent = self._unsent(case, outer, path, role)
        for name in {**inner.names("properties"), **outer.names("properties")}:
            if name not in removed and name not in unsent:
                yield from self._of_member(name, inner, outer, prefix + name, role)
        yield from self._of_other_members(inner, outer, f"{prefix}*", role)
        for names in outer.parts("propertyNames"):
            if not self._lies_within([_TEXT, *inner.parts("propertyNames")], names):
                yield Reason(Why.OTHER, path, "propertyNames", False)
        for node in outer.nodes:
            for first, others in node.rules.get("dependentRequired", {}).items():
                had = [name for each in inner.rules("dependentRequired") for name in each.get(first, ())]
                for name in others:
                    if first not in unsent and name != first and name not in required and name not in had:
                        yield Reason(Why.NEEDED, prefix + name, first)
            for first, schema in node.named("dependentSchemas").items():
                own = [each.named("dependentSchemas").get(first, ANYTHING) for each in inner.nodes]
                if first not in unsent and not self._lies_within(own, schema):
                    yield Reason(Why.OTHER, path, "dependentSchemas", False)

    def _removed(self, inner: Form, outer: Form, role: Role) -> dict[str, None]:
        """Even where a validator still lets the name pass, the tool no longer reads it or fills it in."""
        if role is Role.EXACT or (
            role is Role.INPUT and outer.kinds == ALL_KINDS and not outer.names("properties")
        ):
            return {}
        old, new = map(self._declared, (outer, inner) if role is Role.OUTPUT else (inner, outer))
        return dict.fromkeys(name for name, node in old.items() if name not in new and not node.takes_nothing)

    def _declared(self, form: Form) -> dict[str, Node]:
        branches = [*form.parts("then"), *form.parts("else"), *form.parts("dependentSchemas")]
        forms = [*(each for branch in branches for each in self._forms([branch])), form]
        return {name: node for each in forms for name, node in each.names("properties").items()}

    def _unsent(self, case: Case, outer: Form, path: str, role: Role) -> set[str]:
        """The names in the outer form that no old call has used, since a call uses only declared parameters."""
        inner = case.form
        if role is not Role.INPUT or case.text or "$ref" in inner.unread_keywords():
            return set()
        # The keys of a map, or of a nested object that declares none, are the caller's own.
        rest = [*inner.parts("additionalProperties"), *inner.parts("unevaluatedProperties")]
        is_map = inner.parts("propertyNames") or not all(
            each.takes_anything or each.takes_nothing for each in rest
        )
        if is_map or (path and not inner.names("properties")):
            return set()
        declared = {name for node in inner.nodes for name in names_in(node)}
        return {
            name
            for node in outer.nodes
            for name in names_in(node)
            if name not in declared
            and name not in self._conditional_names
            and not inner.has_pattern_for(name)
        }

    def _of_member(self, name: str, inner: Form, outer: Form, path: str, role: Role) -> list[Reason]:
        (own, possibly_own), (sure, possible) = inner.member(name), outer.member(name)
        if role is Role.OUTPUT and not any(name in node.named("properties") for node in outer.nodes):
            # A new field may join an object that was closed.
            sure = [
                node for node in sure if not node.takes_nothing or node in outer.parts("patternProperties")
            ]
        found = self._of_schemas(own, sure, path, role) if sure else []
        if possibly_own and not own:
            found = doubted(found)
        for patterns, node in possible:
            if not any(patterns == theirs and self._same(node, each) for theirs, each in possibly_own):
                found = [*found, *doubted(self._of_schemas(own, [node], path, role))]
        return found

    def _of_other_members(self, inner: Form, outer: Form, path: str, role: Role) -> Iterator[Reason]:
        """Those that neither side names."""
        for node in outer.nodes:
            patterns = node.named("patternProperties")
            for pattern, schema in patterns.items():
                same = [each.named("patternProperties").get(pattern) for each in inner.nodes]
                own = [each for each in same if each]
                found = self._of_schemas([*own, *inner.rest_beside(())], [schema], path, role)
                yield from found if own or not inner.names("patternProperties") else doubted(found)
            additional = node.part("additionalProperties")
            if additional and not (role is Role.OUTPUT and additional.takes_nothing):
                found = self._of_schemas(inner.rest_beside(patterns), [additional], path, role)
                yield from (
                    found if inner.names("patternProperties").keys() <= patterns.keys() else doubted(found)
                )

    def _never_meets(self, case: Case, node: Node, path: str, role: Role) -> bool:
        return all(
            self._is_apart(case, form)
            or (case.kind == "object" and self._unsent(case, form, path, role) & form.required().keys())
            for form in self._forms([node])
        )

    def _is_apart_from(self, case: Case, node: Node) -> bool:
        return all(self._is_apart(case, form) for form in self._forms([node]))

    def _is_apart(self, case: Case, form: Form, depth: int = _DEEPEST_DISCRIMINATOR) -> bool:
        """Whether the two surely have no value in common."""
        self._step()
        if rules_out(form, case):
            return True
        if case.text is None and form.values is not None:
            return all(rules_out(case.form, each) for each in cases_of(form) if each.kind == case.kind)
        if case.kind != "object" or not depth:
            return False
        return any(
            all(
                self._is_apart(member, other, depth - 1)
                for own in self._forms(case.form.member(name)[0])
                for member in cases_of(own)
                for other in self._forms(form.member(name)[0])
            )
            for name in {**case.form.required(), **form.required()}
        )


def _any_matters(reasons: list[Reason]) -> bool:
    return any(each.matters for each in reasons)


def _distance(reasons: list[Reason]) -> tuple[int, ...]:
    faults = [each for each in reasons if each.matters]
    return sum(each.certain for each in faults), len(faults), len(reasons)


def _withheld(forms: list[Form]) -> Counter[str]:
    nodes = {node for form in forms for node in form.nodes}
    return Counter(keyword for node in nodes for keyword, text in node.unread.items() if text == WITHHELD)


def _default(forms: list[Form]) -> str:
    return next((node.default for form in forms for node in form.nodes if node.default), "none")
