"""Follows a failure through a script, to see whether the script then goes on to do its job."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import Any

from harness_inspector.fit.readers.conditions import decide, names_in
from harness_inspector.fit.readers.outline import Call, Outline, Place, Scope

_CATCHES = {
    "import": {"ImportError", "ModuleNotFoundError"},
    "program": {"FileNotFoundError", "OSError"},
    "network": {"OSError", "URLError", "RequestException", "ConnectionError", "HTTPError"},
    "variable": {"KeyError"},
}
_CATCHES_ALL = {"", "Exception", "BaseException"}
_EXITS = re.compile(r"(sys\.|os\._)?exit|quit|os\.abort|\w*parser\.error")
_ONLY_REPORTS = re.compile(
    r"(.*\.)?_?(e?print\w*|log|warn\w*|error|info|debug|exception|critical|echo|dumps|sleep|append|format"
    r"|join|get|strip|decode|flush|str|repr|len|type|bool|isinstance)|sys\.std(err|out)\.write"
)
_WARNS = re.compile(r"print|warn|log|error|echo|stderr", re.IGNORECASE)
_PLACEHOLDERS: tuple[Any, ...] = (None, "", b"", (), {})
_LOCAL_COPY = re.compile(r"cache|fallback|offline|bundled", re.IGNORECASE)
_DEEPEST, _MOST_STEPS, _STEPS_IN_A_SCRIPT = 5, 2_000, 200_000

Known = dict[str, Any]  # what the failure has made of variables, and of calls as `name()`


class Outcome(IntEnum):
    GOES_ON = 0
    UNCLEAR = 1
    STOPS = 2


class Failures:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._steps, self._spent = 0, 0
        self._tested: set[tuple[Place, str]] = set()
        self._raised_from: dict[tuple[Scope, str], Outcome] = {}
        self._work: dict[ast.AST, list[str]] = {}
        self.flags: Known = {}  # as they stand once the optional imports have failed

    def of_error(self, kind: str, place: Place) -> Outcome:
        """What comes of an exception there."""
        self._steps, self._tested = 0, set()
        return self._raised(kind, place)

    def of_nothing_found(self, call: Call) -> Outcome:
        """What comes of a call such as `shutil.which` giving None."""
        self._steps, self._tested = 0, set()
        return Outcome.GOES_ON if self._guards_an_extra(call) else self._given(call, None, 0)

    def _guards_an_extra(self, call: Call) -> bool:
        """`if which(...):` round one step, where the script ends in the same way with or without that step."""
        node, rest = call.place.node, self._rest(call.place)
        if not isinstance(node, ast.If) or node.orelse or call.place.scope.name not in ("", "main"):
            return False
        return (
            self._decide(node.test, {f"{self._outline.name_of(call.node.func)}()": None}) is False
            and not (self._exits(node.body[-1]) or isinstance(node.body[-1], ast.Return))
            and bool(rest)
            and all(isinstance(each, ast.Expr) and not self._exits(each) for each in rest)
        )

    def catches(self, types: Iterable[ast.expr | None], kind: str) -> bool:
        flat = [each for node in types for each in (node.elts if isinstance(node, ast.Tuple) else [node])]
        names = {self._outline.name_of(each).rpartition(".")[2] if each else "" for each in flat}
        return bool(names & (_CATCHES[kind] | _CATCHES_ALL))

    def _raised(self, kind: str, start: Place) -> Outcome:
        for inner in start.outwards():
            if inner.parent is None:
                break
            match inner.parent.node:
                case ast.Try(body=body, handlers=handlers) if inner.block is body:
                    handler = next((each for each in handlers if self.catches([each.type], kind)), None)
                    if handler and not isinstance(handler.body[-1], ast.Raise):
                        return self._handled(kind, start, inner.parent, handler.body)
                case ast.With(items=[ast.withitem(context_expr=ast.Call() as call)]) if self._outline.name_of(
                    call.func
                ) == "contextlib.suppress" and self.catches(call.args, kind):
                    return self._handled(kind, start, inner.parent, [])
        key = start.scope, kind
        if key not in self._raised_from:
            self._raised_from[key] = Outcome.STOPS
            # A `try` around main() reports any failure, and carries on from none.
            callers = [] if start.scope.name == "main" else self._outline.callers(start.scope)
            self._raised_from[key] = max(
                (self._raised(kind, each.place) for each in callers), default=Outcome.STOPS
            )
        return self._raised_from[key]

    def _handled(self, kind: str, start: Place, attempt: Place, handler: list[ast.stmt]) -> Outcome:
        if self._is_lost():
            return Outcome.UNCLEAR
        match handler[-1:]:
            # However much it does first to report the failure, this is an exit code.
            case [ast.Return(value=ast.Constant(value=code))] if type(code) is int and code > 0:
                return Outcome.STOPS
        body: list[ast.stmt] = getattr(attempt.node, "body", [])
        # A flag that only success would have set keeps its earlier value, such as False.
        on_success = self._constants([*body, *getattr(attempt.node, "orelse", [])])
        known: Known = {name: False for name, value in on_success.items() if value is True}
        is_probe = kind == "import" and not any(
            self._works(each) for each in body if not isinstance(each, (ast.Import, ast.ImportFrom))
        )
        outcome = self._run([*handler, *self._rest(attempt)], attempt.scope, known, 0, is_probe)
        if outcome is Outcome.STOPS:
            return Outcome.UNCLEAR if is_probe and any(map(self._is_one_of_several, known)) else outcome
        has_stand_in = any(map(self._works, handler))
        if kind == "network":
            # Carrying on without an answer is seldom doing the job.
            names = (name for each in handler for name in names_in(each, self._outline.name_of))
            return outcome if has_stand_in and any(map(_LOCAL_COPY.search, names)) else Outcome.UNCLEAR
        if is_probe and not has_stand_in and attempt.scope.function is None:
            self.flags |= known
            if self._is_used_untested(start.node, known):
                return Outcome.UNCLEAR
        return outcome

    def _is_one_of_several(self, flag: str) -> bool:
        """The script says so with `if not HAS_A and not HAS_B: exit()`."""
        for place in self._tests.get(flag, ())[:20]:
            match place.node:
                case ast.If(test=ast.BoolOp(op=ast.And(), values=parts), body=[*_, last]) if self._exits(
                    last
                ):
                    if all(
                        isinstance(each, ast.UnaryOp) and isinstance(each.operand, ast.Name) for each in parts
                    ):
                        return True
        return False

    def _is_used_untested(self, node: ast.stmt, known: Known) -> bool:
        bound = [(each.asname or each.name).partition(".")[0] for each in getattr(node, "names", ())]
        is_used = any(each in self._outline.used or each in self._outline.calls for each in bound)
        return is_used and not any(each in self._tests for each in known)

    @staticmethod
    def _constants(block: list[ast.stmt]) -> Known:
        return {
            target.id: each.value.value
            for each in block
            if isinstance(each, ast.Assign) and isinstance(each.value, ast.Constant)
            for target in each.targets
            if isinstance(target, ast.Name)
        }

    @staticmethod
    def _rest(place: Place) -> list[ast.stmt]:
        return [node for each in place.outwards() for node in each.block[each.index + 1 : each.index + 60]]

    def _is_lost(self) -> bool:
        self._steps, self._spent = self._steps + 1, self._spent + 1
        return self._steps > _MOST_STEPS or self._spent > _STEPS_IN_A_SCRIPT

    def _run(
        self, block: list[ast.stmt], scope: Scope, known: Known, depth: int, is_probe: bool = False
    ) -> Outcome:
        """Steps through the statements that come after a failure, as far as the failure settles their course."""
        pending, has_worked, at_least = block[::-1], False, Outcome.GOES_ON
        result: ast.expr | None = None
        has_warned = False
        while pending:
            node = pending.pop()
            if self._is_lost() or depth > _DEEPEST:
                return Outcome.UNCLEAR
            has_warned = has_warned or self._warns(node)
            if self._exits(node):
                # An exit that comes after work is the script's end, unless it reports a failure.
                if has_worked and not self._reports_failure(node, known):
                    break
                return Outcome.STOPS
            if isinstance(node, ast.Return):
                result, is_probe = node.value, False
                has_worked = has_worked or (self._value(result, known) is ... and self._works(node))
                break
            if isinstance(node, ast.If):
                holds = self._decide(node.test, known)
                if holds is not None:
                    pending += reversed(node.body if holds else node.orelse)
                    continue
                if self._exits(node.body[-1]) and known.keys() & names_in(node.test, self._outline.name_of):
                    # `if wanted and not HAS_X` guards an extra. Any other such test is past following.
                    at_least = at_least if isinstance(node.test, ast.BoolOp) else Outcome.UNCLEAR
            elif isinstance(node, (ast.Continue, ast.Break)):
                return max(at_least, self._of_flags(known, scope, depth))
            elif self._learn(node, known):
                continue
            has_worked = has_worked or self._works(node, known)
        at_least = max(at_least, self._of_flags(known, scope, depth))
        if has_worked or (is_probe and scope.function is None):
            return at_least
        is_an_apology = isinstance(result, ast.JoinedStr) or bool(
            isinstance(result, ast.Constant) and isinstance(result.value, str) and " " in result.value
        )
        if has_warned and (is_an_apology or self._leaves_a_gap(scope, self._value(result, known))):
            at_least = max(at_least, Outcome.UNCLEAR)
        return max(at_least, self._returned(result, scope, known, depth))

    def _warns(self, node: ast.stmt) -> bool:
        match node:
            case ast.Expr(value=ast.Call(func=function)):
                return bool(_WARNS.search(self._outline.name_of(function)))
        return False

    def _leaves_a_gap(self, scope: Scope, value: Any) -> bool:
        """Whether the function gives a placeholder for its result, and a caller makes do with that."""
        callers = self._outline.callers(scope)[:20] if value in _PLACEHOLDERS else []
        return not all(self._tries_another_way(each, value) for each in callers)

    def _tries_another_way(self, call: Call, value: Any) -> bool:
        """As in `a() or b()`, in `if not text: text = b()`, or after `if text: return text`."""
        known = {f"{self._outline.name_of(call.node.func)}()": value}
        steps = [call.place.node, *self._rest(call.place)[:10]]
        for index, node in enumerate(steps):
            match node:
                case (
                    ast.Assign(value=ast.BoolOp(op=ast.Or(), values=[first, *others]))
                    | ast.Return(value=ast.BoolOp(op=ast.Or(), values=[first, *others]))
                ) if self._decide(first, known) is False:
                    return any(self._works(each, known) for each in others)
                case ast.If() if (holds := self._decide(node.test, known)) is not None:
                    taken, passed = (node.body, node.orelse) if holds else (node.orelse, node.body)
                    if passed and isinstance(passed[-1], ast.Return):
                        taken = [*taken, *steps[index + 1 :]]
                    if any(self._works(each, known) for each in taken):
                        return True
            self._learn(node, known)
        return False

    def _learn(self, node: ast.stmt, known: Known) -> bool:
        """Whether the statement does no more than record what is known."""
        name_of = self._outline.name_of
        match node:
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
                value = self._value(node.value, known)
                pairs = [(target, value)]
                if isinstance(target, ast.Tuple) and isinstance(value, tuple):
                    pairs = list(zip(target.elts, value, strict=False))
                for each, part in pairs:
                    known.pop(name_of(each), None)
                    if part is not ... and name_of(each) != "?":
                        known[name_of(each)] = part
                return value is not ...
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append" | "add", value=ast.Name(id=name)))):
                known[name] = ("something",)
                return True
            case ast.Expr(value=ast.Call() as call):
                return f"{name_of(call.func)}()" in known
        return False

    def _value(self, node: ast.expr | None, known: Known) -> Any:
        """An ellipsis if it is not known."""
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Tuple() | ast.List():
                return tuple(self._value(each, known) for each in node.elts)
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                return {
                    self._value(key, {}): self._value(each, known)
                    for key, each in pairs
                    if isinstance(key, ast.Constant)
                }
            case ast.Await():
                return self._value(node.value, known)
            case ast.IfExp() if (holds := self._decide(node.test, known)) is not None:
                return self._value(node.body if holds else node.orelse, known)
        holds = self._decide(node, known)
        name = (
            f"{self._outline.name_of(node.func)}()"
            if isinstance(node, ast.Call)
            else self._outline.name_of(node)
        )
        return known.get(name, ... if holds is None else holds or None)

    def _decide(self, test: ast.expr, known: Known) -> bool | None:
        return decide(test, {"__name__": "__main__", **known}, self._outline.name_of)

    def _returned(self, result: ast.expr | None, scope: Scope, known: Known, depth: int) -> Outcome:
        """The function has come to its end with nothing done."""
        value = self._value(result, known)
        if scope.name in ("", "main") or (type(value) is int and value > 0):
            return Outcome.STOPS
        callers = self._outline.callers(scope)
        if not callers:
            return Outcome.GOES_ON if isinstance(value, int) and value is not False else Outcome.UNCLEAR
        outcome = max(self._given(each, value, depth + 1) for each in callers[:20])
        is_an_error = isinstance(value, dict) and "error" in value
        if is_an_error and all(map(self._is_the_result, callers[:20])):
            return Outcome.STOPS
        return max(outcome, Outcome.UNCLEAR) if is_an_error else outcome

    def _is_the_result(self, call: Call) -> bool:
        """Whether the script always makes this call, and then does no more than show what it gave."""
        place = call.place
        inner = (
            each for each in ast.walk(place.node) if isinstance(each, ast.Call) and each is not call.node
        )
        return (
            place.scope.name in ("", "main")
            and all(self._decide(test, {}) == wanted for test, wanted in place.guards)
            and all(_ONLY_REPORTS.fullmatch(self._outline.name_of(each.func)) for each in inner)
            and not any(map(self._works, self._rest(place)))
        )

    def _given(self, call: Call, value: Any, depth: int) -> Outcome:
        known = {f"{self._outline.name_of(call.node.func)}()": value}
        node = call.place.node
        outcome = self._run([node, *self._rest(call.place)], call.place.scope, known, depth)
        # One step of several may be left out, even if it is the last.
        is_last_extra = outcome is Outcome.STOPS and isinstance(node, ast.Expr) and not self._exits(node)
        if depth and is_last_extra and any(map(self._works, call.place.block[: call.place.index][-20:])):
            return Outcome.UNCLEAR
        return outcome

    def _of_flags(self, known: Known, scope: Scope, depth: int) -> Outcome:
        """What comes of the tests that are made of these variables elsewhere."""
        worst = Outcome.GOES_ON
        for name in [each for each in known if not each.endswith("()")]:
            for place in self._tests.get(name, ()):
                if self._is_lost():
                    return max(worst, Outcome.UNCLEAR)
                is_shared = "." in name or (scope.function is None and name not in place.scope.bindings)
                if (place, name) in self._tested or not (is_shared or place.scope is scope):
                    continue
                self._tested.add((place, name))
                worst = max(worst, self._of_test(place, {name: known[name]}, depth, is_shared))
        return worst

    def _of_test(self, place: Place, known: Known, depth: int, is_shared: bool) -> Outcome:
        node = place.node
        if not isinstance(node, ast.If) or (holds := self._decide(node.test, known)) is None:
            return Outcome.GOES_ON
        if any(self._decide(test, known) == (not wanted) for test, wanted in place.guards):
            return Outcome.GOES_ON
        branch = node.body if holds else node.orelse
        if not (branch and (self._exits(branch[-1]) or (is_shared and isinstance(branch[-1], ast.Return)))):
            return Outcome.GOES_ON
        outcome = self._run(branch, place.scope, known, depth + 1)
        is_conditional = any(
            isinstance(each.node, ast.If) and self._decide(each.node.test, known) is None
            for each in list(place.outwards())[1:]
        )
        return min(outcome, Outcome.UNCLEAR) if is_conditional else outcome

    @cached_property
    def _tests(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for place in self._outline.tests:
            if isinstance(place.node, ast.If):
                for name in names_in(place.node.test, self._outline.name_of):
                    found[name].append(place)
        return found

    def _exits(self, node: ast.stmt, looks_into_calls: bool = True) -> bool:
        match node:
            case ast.Expr(value=ast.Call() as call) | ast.Return(value=ast.Call() as call):
                return bool(_EXITS.fullmatch(self._outline.name_of(call.func))) or (
                    looks_into_calls
                    and any(
                        each.function
                        and each.name != "main"
                        and not each.returns
                        and self._exits(each.function.body[-1], False)
                        for each in self._outline.called_by(call)
                    )
                )
        return isinstance(node, ast.Raise)

    def _reports_failure(self, node: ast.stmt, known: Known) -> bool:
        match node:
            case (
                ast.Expr(value=ast.Call(args=given))
                | ast.Raise(exc=ast.Call(func=ast.Name(id="SystemExit"), args=given))
            ):
                return bool(given) and (
                    isinstance(given[0], ast.JoinedStr) or self._value(given[0], known) not in (..., 0, None)
                )
        return True

    def _works(self, node: ast.AST, known: Container[str] = ()) -> bool:
        """A call whose result is known is the one that gave up, so it is no work."""
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            return True
        if node not in self._work:
            self._work[node] = [*self._work_in(node)]
        return any(each not in known for each in self._work[node])

    def _work_in(self, node: ast.AST) -> Iterator[str]:
        for each in ast.walk(node):
            if isinstance(each, (ast.Import, ast.ImportFrom)):
                yield "import"
            elif isinstance(each, ast.Call) and not _ONLY_REPORTS.fullmatch(
                name := self._outline.name_of(each.func)
            ):
                yield f"{name}()"
