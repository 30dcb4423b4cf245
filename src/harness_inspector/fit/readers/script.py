"""What one script needs, and how much it depends on each need."""

from __future__ import annotations

import ast
import copy
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from harness_inspector.catalog.library_needs import CALLS_WITH_NEEDS, SETTING, USES_WITH_NEEDS
from harness_inspector.fit.need import Condition, Kind, Need
from harness_inspector.fit.readers import calls
from harness_inspector.fit.readers.conditions import any_holds, comes_out, decide, names_in
from harness_inspector.fit.readers.failures import Failures, Outcome
from harness_inspector.fit.readers.outline import (
    GONE_NAMES,
    Call,
    Guard,
    Outline,
    Place,
    Scope,
    argument,
    dotted,
)
from harness_inspector.fit.readers.values import (
    FROM_CALLER,
    FROM_USER,
    Value,
    Values,
    is_computed,
    plain,
    text_of,
)
from harness_probes.shell.words import UNKNOWN

_PLATFORM_FACTS = {"sys.platform", "os.name", "platform.system", "sys.version_info"}
_WHEN_RUN = {"typing.TYPE_CHECKING": False, "TYPE_CHECKING": False}
_MAY_GO_ON = "The script catches its failure, and may be able to do without it."
_ONE_OF_SEVERAL = "It is one of several that the script looks for."
_LOADED_BY_PATH = "The script loads it by its path, which may lead outside the skill."
_USERS_CHOICE = "named by the user"
_DEEPEST_HELPER, _MOST_CALLERS = 4, 200


class _Use(NamedTuple):
    """One value that a call is made with."""

    data: Any
    guards: tuple[Guard, ...]
    places: tuple[Place, ...]  # the call, and then those of the helpers that the value came through
    line: int


def _words(data: Any) -> list[str]:
    return (data.split() if isinstance(data, str) else [text_of(each) for each in data]) or [UNKNOWN]


def _what_runs(data: Any) -> str:
    words = _words(data)
    return " ".join(words[:4]) if calls.RUNS_ITS_ARGUMENTS.fullmatch(words[0]) else words[0]


@cache
def _ends(names: tuple[str, ...]) -> dict[str, set[str]]:
    """The last parts of the names of known calls, by their top-level module if they have one."""
    found: dict[str, set[str]] = {}
    for name in names:
        found.setdefault(name.partition(".")[0] if "." in name else "", set()).add(name.rpartition(".")[2])
    return found


class Script:
    def __init__(self, body: list[ast.stmt], file: str) -> None:
        self._file = file
        self._outline = outline = Outline(body)
        self._values, self._failures = Values(outline, file), Failures(outline)
        self._guards: dict[Guard, tuple[Condition, ...]] = {}
        self._reached: dict[Scope, tuple[Condition, ...]] = {}
        self._tried: dict[Place, list[Need]] = {}  # by `try` statement: the imports in its body
        self._looked_for: dict[tuple[str, str], tuple[Outcome, _Use]] = {}
        self._started: set[str] = set()
        self._sessions: set[str] = set()
        self._folders = tuple(dict.fromkeys(self._added_folders()))

    def needs(self) -> Iterator[Need]:
        self._note_what_is_looked_for()
        for place in self._outline.imports:
            yield from self._of_import(place)
        yield from self._imports_by_name()
        yield from self._imports_by_path()
        yield from self._library_calls()
        yield from self._programs()
        yield from self._only_looked_for()
        yield from self._network()
        yield from self._variables()
        if self._values.is_exhausted:
            yield Need("unread", "the rest of it", self._file, 1, "It computes too many commands to follow.")
        self._outline.release()

    def _calls_of(self, names: Collection[str]) -> list[tuple[str, Call]]:
        outline = self._outline
        ends = _ends(tuple(names))
        last = {name for top in ends.keys() & {"", *outline.imported} for name in ends[top]}
        last |= {alias for alias, name in outline.aliases.items() if name in names}
        if not last:
            return []
        named = (
            (outline.name_of(call.node.func), call)
            for each in sorted(last)
            for call in outline.calls.get(each, ())
        )
        return sorted(
            ((name, call) for name, call in named if name in names), key=lambda each: each[1].place.order
        )

    def _uses(
        self,
        node: ast.expr,
        call: Call,
        what_matters: Callable[[Any], str] = text_of,
        via: tuple[Call, ...] = (),
    ) -> list[_Use]:
        """Where what matters of the value is a helper's parameter, it is worked out for each caller."""
        chain = (call, *via)
        callers = {inner.place.scope: outer for inner, outer in zip(chain, via, strict=False)}
        values = self._values.of(node, call.place, callers)
        is_passed_in = any(FROM_CALLER in what_matters(each.data) for each in values)
        if is_passed_in and len(via) < _DEEPEST_HELPER:
            outer = self._outline.callers(chain[-1].place.scope)
            if 0 < len(outer) <= _MOST_CALLERS:
                return [use for each in outer for use in self._uses(node, call, what_matters, (*via, each))]
        if is_passed_in and chain[-1].place.scope.name == "main":
            values = [Value(FROM_USER) if what_matters(each.data) == FROM_CALLER else each for each in values]
        places = tuple(each.place for each in chain)
        return [_Use(each.data, each.guards, places, chain[-1].node.lineno) for each in values]

    @staticmethod
    def _at(place: Place, line: int) -> _Use:
        return _Use("", (), (place,), line)

    def _need(self, kind: Kind, name: str, use: _Use, outcome: Outcome, subject: Any = None) -> Need:
        guards = [guard for each in use.places for guard in each.guards]
        name_of = self._outline.name_of
        excuse = "optional" if outcome is Outcome.GOES_ON else ""
        if any(comes_out(test, wanted, name_of, _WHEN_RUN) is False for test, wanted in guards):
            excuse = "type-only"
        elif any(wanted and decide(test, self._failures.flags, name_of) is False for test, wanted in guards):
            excuse = "optional"
        scope = use.places[-1].scope
        return Need(
            kind,
            name,
            self._file,
            use.line,
            subject,
            excuse,
            _MAY_GO_ON if outcome is Outcome.UNCLEAR else "",
            scope.name,
            (*self._conditions((*guards, *use.guards)), *self._reached_if(scope)),
            self._fallback_for(use.places),
            self._folders,
        )

    def _unnamed(self, kind: Kind, name: str, use: _Use, outcome: Outcome) -> Need:
        need = self._need(kind, "", use, outcome)
        is_users = FROM_USER in name and not is_computed(name.replace(FROM_USER, ""))
        return need._replace(excuse=_USERS_CHOICE) if is_users else need

    def _outcome(self, kind: str, name: str, use: _Use) -> Outcome:
        # What is raised passes through each helper, but only on the way that this value came.
        outcome = min(self._failures.of_error(kind, each) for each in use.places)
        if (kind, name) in self._looked_for:
            self._started.add(name)
            return min(outcome, self._looked_for[kind, name][0])
        return outcome

    def _conditions(self, guards: tuple[Guard, ...]) -> tuple[Condition, ...]:
        for guard in guards:
            if guard not in self._guards:
                self._guards[guard] = self._condition(*guard)
        return tuple(each for guard in dict.fromkeys(guards) for each in self._guards[guard])

    def _condition(self, test: ast.expr, wanted: bool) -> tuple[Condition, ...]:
        names = names_in(test, self._outline.name_of)
        test = _Inlined(self._platform_variables(names)).of(test)
        if not names_in(test, self._outline.name_of) & _PLATFORM_FACTS:
            return ()
        return (partial(comes_out, test, wanted, partial(dotted, aliases=self._outline.aliases)),)

    def _platform_variables(self, names: set[str]) -> dict[str, ast.expr]:
        """Those that are only ever given one value, which is made from a fact about the platform."""
        found = {}
        for name in names:
            values = [each.value for each in self._outline.assigned.get(name, ())[:9]]
            if (
                values
                and names_in(values[0], self._outline.name_of) & _PLATFORM_FACTS
                and len(set(map(ast.dump, values))) == 1
            ):
                found[name] = values[0]
        return found

    def _reached_if(self, scope: Scope) -> tuple[Condition, ...]:
        if scope not in self._reached:
            ways = tuple(self._conditions(each.place.guards) for each in self._outline.callers(scope))
            self._reached[scope] = (partial(any_holds, ways),) if ways and all(ways) else ()
        return self._reached[scope]

    def _fallback_for(self, places: tuple[Place, ...]) -> tuple[Need, ...]:
        for inner in (each for place in places for each in place.outwards()):
            if inner.parent in self._tried and isinstance(attempt := inner.parent.node, ast.Try):
                for handler in (each for each in attempt.handlers if each.body is inner.block):
                    only_imports = all(
                        isinstance(each, (ast.Import, ast.ImportFrom)) for each in attempt.body
                    )
                    if only_imports or (
                        handler.type
                        and names_in(handler.type, self._outline.name_of)
                        <= {"ImportError", "ModuleNotFoundError"}
                    ):
                        return tuple(self._tried[inner.parent][:50])
        return ()

    def _added_folders(self) -> Iterator[str | None]:
        added = [
            (call.node.args[-1], call.place)
            for _, call in self._calls_of(calls.ADDS_A_FOLDER)
            if call.node.args
        ]
        added += [(each.value, each.place) for each in self._outline.module.bindings.get("sys.path", ())]
        for node, place in added:
            for value in self._values.of(node, place, {}):
                for folder in map(text_of, value.data if isinstance(value.data, tuple) else [value.data]):
                    yield None if is_computed(folder) else posixpath.normpath(folder)

    def _note_what_is_looked_for(self) -> None:
        for function, call in self._calls_of(calls.LOOKS_FOR):
            outcome = self._failures.of_nothing_found(call)
            for use in self._uses(call.node.args[0], call) if call.node.args else ():
                key = calls.LOOKS_FOR[function], text_of(use.data)
                if not is_computed(key[1]) and outcome >= self._looked_for.get(key, (outcome,))[0]:
                    self._looked_for[key] = outcome, use

    def _only_looked_for(self) -> Iterator[Need]:
        """What the script insists on, though it leaves it to a library or another script to use."""
        by_scope: dict[Scope, list[str]] = {}
        for (_, name), (_, use) in self._looked_for.items():
            by_scope.setdefault(use.places[-1].scope, []).append(name)
        for (kind, name), (outcome, use) in self._looked_for.items():
            if name not in self._started:
                need = self._need("import" if kind == "import" else "program", name, use, outcome)
                is_alone = len(by_scope[use.places[-1].scope]) == 1
                yield need if is_alone else need._replace(doubt=_ONE_OF_SEVERAL)

    def _of_import(self, place: Place) -> Iterator[Need]:
        node = place.node
        names = [each.name for each in getattr(node, "names", ())]
        if isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names = [
                prefix + each if each != "*" else prefix[:-1] if node.module else prefix for each in names
            ]
        use = self._at(place, node.lineno)
        # What is imported in the `else` of a `try` goes with what was tried.
        parent = place.parent
        if (
            parent
            and isinstance(parent.node, ast.Try)
            and place.block is parent.node.orelse
            and parent in self._tried
        ):
            tried = self._tried[parent][0]
            yield from (tried._replace(name=name, line=node.lineno) for name in names)
            return
        outcomes = {
            top: self._outcome("import", top, use) for top in {each.partition(".")[0] for each in names}
        }
        for name in names:
            need = self._need("import", name, use, outcomes[name.partition(".")[0]])
            for inner in place.outwards():
                if (
                    inner.parent
                    and isinstance(inner.parent.node, ast.Try)
                    and inner.block is inner.parent.node.body
                ):
                    self._tried.setdefault(inner.parent, []).append(need)
            yield need

    def _imports_by_name(self) -> Iterator[Need]:
        for _, call in self._calls_of(calls.IMPORTS):
            node = argument(call.node, 0, "name")
            for use in self._uses(node, call) if node else ():
                name = text_of(use.data)
                outcome = self._outcome("import", name, use)
                yield (self._unnamed if is_computed(name) else self._need)("import", name, use, outcome)

    def _imports_by_path(self) -> Iterator[Need]:
        for function, call in self._calls_of(calls.LOADS_A_FILE):
            node = argument(call.node, *calls.LOADS_A_FILE[function])
            for use in self._uses(node, call) if node else ():
                path = text_of(use.data)
                outcome = self._outcome("import", "", use)
                if is_computed(posixpath.basename(path)):
                    yield self._unnamed("import", path, use, outcome)
                else:
                    yield self._need("file", plain(path), use, outcome, True)._replace(doubt=_LOADED_BY_PATH)

    def _library_calls(self) -> Iterator[Need]:
        for key, node, place in self._uses_of_libraries():
            use = self._at(place, node.lineno)
            yield self._need("import", key, use, self._through(key.partition(":")[0], use))

    def _uses_of_libraries(self) -> Iterator[tuple[str, ast.expr | ast.stmt, Place]]:
        outline = self._outline
        for attribute, module in CALLS_WITH_NEEDS.items():
            for call in outline.calls.get(attribute, ()) if module in outline.imported else ():
                yield f"{module}:{attribute}", call.node, call.place
        for node, place in outline.perhaps_dropped:
            if outline.name_of(node) == GONE_NAMES[node.attr].replace(":", "."):
                yield GONE_NAMES[node.attr], node, place
        modules = {"builtins", *outline.imported}
        for key, (names, pattern) in USES_WITH_NEEDS.items():
            for name in names.split() if key.partition(":")[0] in modules else ():
                made = outline.calls.get(name, [])
                if key.startswith("builtins:"):  # nearly every script has these calls, and unparsing is slow
                    made = [each for each in made if _starts_with_text(each.node)]
                settings = [(each.node, each) for each in outline.settings] if name == SETTING else []
                found: list[tuple[ast.expr | ast.stmt, Place]] = [*settings, *made]
                yield from ((key, *each) for each in found if re.search(pattern, ast.unparse(each[0])))

    def _through(self, module: str, use: _Use) -> Outcome:
        """What is done through a module that the script can do without may never be done."""
        outcome = self._outcome("import", "", use)
        return min(outcome, Outcome.UNCLEAR) if self._optional_modules.get(module) else outcome

    @cached_property
    def _optional_modules(self) -> dict[str, bool]:
        return {
            each.name.partition(".")[0]: bool(each.excuse) for tried in self._tried.values() for each in tried
        }

    def _programs(self) -> Iterator[Need]:
        for _, call in self._calls_of(calls.RUNS_PIP):
            yield self._need("pip", "pip install", self._at(call.place, call.node.lineno), Outcome.STOPS)
        for function, call in self._calls_of(calls.STARTS_A_PROGRAM):
            node = argument(call.node, 0, "args", "cmd", "command")
            if function in calls.TAKES_LOOSE_WORDS:
                node = ast.List(call.node.args, ast.Load())
            elif (
                function.startswith("os.execv")
                and call.node.args[1:]
                and node
                and self._outline.name_of(node) == "sys.executable"
            ):
                node = call.node.args[1]
            shell = argument(call.node, -1, "shell")
            is_shell = function in calls.RUNS_A_SHELL or bool(shell and getattr(shell, "value", True))
            by_line: dict[int, dict[Any, Need]] = {}
            for use in self._uses(node or ast.Name("?"), call, _what_runs):
                need = self._of_command(use, is_shell)
                by_line.setdefault(use.line, {})[str(need.subject), need.excuse, need.only_if] = need
            for needs in by_line.values():
                yield from self._as_alternatives(list(needs.values()))

    def _of_command(self, use: _Use, is_shell: bool) -> Need:
        words = [use.data] if isinstance(use.data, str) and not is_shell else _words(use.data)
        outcome = self._outcome("program", words[0], use)
        if is_computed(posixpath.basename(words[0])) and "=" not in words[0]:
            return self._unnamed("program", words[0], use, outcome)
        if is_shell and isinstance(use.data, str):
            return self._need("inline shell", plain(words[0]), use, outcome, plain(use.data))
        need = self._need("command", plain(words[0]), use, outcome, [plain(each) for each in words])
        runs_users_code = words[1:2] == [FROM_USER] and calls.RUNS_ITS_ARGUMENTS.fullmatch(words[0])
        return need._replace(subject=words[:1]) if runs_users_code else need

    def _as_alternatives(self, needs: list[Need]) -> list[Need]:
        """Where one call starts whichever program was found, any of them will do."""
        names = list(dict.fromkeys(each.name for each in needs if each.name))
        if len(names) < 2 or not any(("program", each) in self._looked_for for each in names):
            return needs
        other = Need("program", names[1], self._file, needs[0].line)
        return [
            each._replace(
                excuse=""
                if each.excuse == "optional" and len({one.excuse for one in needs if one.name}) > 1
                else each.excuse,
                fallback_for=(other,),
                doubt=_ONE_OF_SEVERAL if names[2:] else each.doubt,
            )
            if each.name == names[0]
            else each._replace(excuse="an alternative")
            for each in needs
        ]

    def _network(self) -> Iterator[Need]:
        found = self._calls_of(calls.USES_THE_NETWORK)
        for function, made in self._calls_of(calls.SESSIONS):
            if not self._is_loopback(made):
                found += [(function, each) for each in self._requests_with(made) or [made]]
        for function, call in found:
            if not self._is_loopback(call):
                use = self._at(call.place, call.node.lineno)
                yield self._need("network", function, use, self._outcome("network", "", use))
        for name in ("read_csv", "read_json", "read_excel", "read_html", "goto"):
            for call in self._outline.calls.get(name, ()):
                address = argument(call.node, 0)
                texts = (
                    [text_of(each.data) for each in self._values.of(address, call.place, {})]
                    if address
                    else []
                )
                if any(
                    each.startswith(("http://", "https://")) and not calls.LOOPBACK.match(each)
                    for each in texts
                ):
                    use = self._at(call.place, call.node.lineno)
                    yield self._need("network", name, use, self._outcome("network", "", use))

    def _requests_with(self, session: Call) -> list[Call]:
        match session.place.node:
            case (
                ast.Assign(targets=[target])
                | ast.With(items=[ast.withitem(optional_vars=ast.expr() as target)])
                | ast.AsyncWith(items=[ast.withitem(optional_vars=ast.expr() as target)])
            ):
                holder = self._outline.name_of(target)
                if holder in self._sessions:
                    return []
                self._sessions.add(holder)
                return [
                    call
                    for method in sorted(calls.REQUESTS)
                    for call in self._outline.calls.get(method, ())
                    if self._outline.name_of(call.node.func) == f"{holder}.{method}"
                ]
        return []

    def _is_loopback(self, call: Call) -> bool:
        is_second = self._outline.name_of(call.node.func).endswith((".request", ".stream"))
        address = argument(call.node, int(is_second), "url", "base_url", "host", "endpoint_url", "address")
        if address is None:
            return False
        if (
            isinstance(address, ast.Name)
            and (held := call.place.scope.bindings.get(address.id))
            and len(held) == 1
        ):
            address = (
                held[0].value if held[0].how == "is" and isinstance(held[0].value, ast.Call) else address
            )
        if isinstance(address, ast.Call) and self._outline.name_of(address.func) == "urllib.request.Request":
            address = argument(address, 0, "url") or address
        uses = self._uses(address, call, lambda data: _words(data)[0][:1])
        return all(calls.LOOPBACK.match(_words(each.data)[0]) for each in uses)

    def _variables(self) -> Iterator[Need]:
        read: list[tuple[ast.expr, Place, Call | None]] = [(*each, None) for each in self._outline.variables]
        read += [
            (call.node.args[0], call.place, call)
            for _, call in self._calls_of(calls.READS_A_VARIABLE)
            if call.node.args
        ]
        for node, place, call in read:
            for name in (text_of(each.data) for each in self._values.of(node, place, {})):
                if is_computed(name) or name in ("PATH", "HOME"):
                    continue
                if call is None:
                    outcome = self._failures.of_error("variable", place)
                else:
                    outcome = Outcome.GOES_ON if call.node.args[1:] else self._failures.of_nothing_found(call)
                is_required = outcome is Outcome.STOPS
                if is_required or calls.LOOKS_LIKE_A_KEY.search(name):
                    yield self._need("variable", name, self._at(place, node.lineno), Outcome.STOPS)


class _Inlined(ast.NodeTransformer):
    """Puts values in the place of variables."""

    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def of(self, test: ast.expr) -> ast.expr:
        return self.visit(copy.deepcopy(test)) if self._values else test

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node)


def _starts_with_text(call: ast.Call) -> bool:
    return isinstance(argument(call, 0), (ast.Constant, ast.JoinedStr))
