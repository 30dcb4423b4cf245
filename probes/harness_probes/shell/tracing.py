"""Goes through a script as a shell would, taking both ways wherever a condition cannot be told."""

from __future__ import annotations

import posixpath
import re
from abc import ABC, abstractmethod
from fnmatch import fnmatchcase
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from harness_probes.hosts.passive import Host
from harness_probes.shell import conditions
from harness_probes.shell.syntax import Branch, Case, Command, For, Function, Group, Node, parse
from harness_probes.shell.words import UNKNOWN, expanded, tokens

STOPS_ON_ERROR = "set -e"  # kept among the variables, under a name that no script can use
_EXPORTS_ALL = "set -a"  # likewise
EXPORTED = "export "  # likewise, before the name of each that is
_MOST_STEPS = 20_000
_MOST_WAYS = 64
_LONGEST_VALUE = 16384
_DECLARING = ("export", "local", "readonly", "declare", "typeset")
_BETWEEN_ITEMS = "\x1f"  # of an array
_WITHOUT_EFFECT = (": echo printf shopt trap umask ulimit alias hash wait").split()


class TooIntricate(Exception):
    """The script has too many steps or ways to follow."""


class State(NamedTuple):
    """Where one way through a script has got to."""

    variables: Mapping[str, str]
    folder: str
    arguments: Sequence[str]  # from $0 on
    succeeded: bool | None = True  # the last command; None if that cannot be told
    left_by: str = ""  # "return", "exit" or, with an exit code other than 0, "failure"
    fault: str = ""  # why the last command cannot work, where the files prove that
    outcome: Any = None  # whatever the subclass keeps of the programs that were started

    def assigned(self, **variables: str) -> State:
        return self._replace(variables={**self.variables, **variables})

    def exporting(self, names: Iterable[str]) -> State:
        return self.assigned(**{EXPORTED + name: "yes" for name in names})

    def after_child(self, child: State) -> State:
        """What a child shell sets ends with it."""
        return self._replace(outcome=child.outcome, succeeded=child.succeeded, fault=child.fault)

    def failing(self, fault: str) -> State:
        return self._replace(succeeded=False, fault=fault)

    def absolute(self, path: str) -> str:
        return path if path[1:2] == ":" else posixpath.normpath(posixpath.join(self.folder, path))


class Tracer(ABC):
    """Knows the shell's own commands, and leaves the rest to `start`."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.functions: dict[str, Node] = {}
        self._steps = 0
        self._unset_reads = 0
        self._tolerating = 0  # how many conditions and subshells it is in, where `set -e` stops nothing

    @abstractmethod
    def start(self, words: list[str], state: State) -> list[State]: ...

    @abstractmethod
    def output(self, words: list[str], state: State) -> str:
        """What a program would print, or UNKNOWN."""

    @abstractmethod
    def refusal(self, node: Node, state: State) -> State | None:
        """How it fails, if this shell cannot run it at all."""

    @abstractmethod
    def entered(self, folder: str, state: State) -> State:
        """After `cd`."""

    @abstractmethod
    def doubting(self, state: State) -> State:
        """After a step whose effect cannot be told."""

    def step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooIntricate

    def run(self, nodes: Sequence[Node], state: State, is_asked: bool = False) -> list[State]:
        """With `is_asked`, whether a program works is the question. Otherwise it is taken to."""
        states = [state]
        for node in nodes:
            states = _distinct(
                after
                for each in states
                for after in ([each] if each.left_by else self._run_one(node, each, is_asked))
            )
        return states

    def _run_one(self, node: Node, state: State, is_asked: bool) -> list[State]:
        self.step()
        refused = self.refusal(node, state) or self._failed_substitution(node, state)
        if refused and refused.left_by:
            return [refused]
        if isinstance(node, Command):
            states = [refused] if refused else self._command(self._words(node.words, state), state, is_asked)
            stops = state.variables.get(STOPS_ON_ERROR) and not self._tolerating
            return [
                each._replace(left_by=each.left_by or "exit") if stops and each.fault else each
                for each in states
            ]
        if isinstance(node, Branch):
            reads = self._unset_reads
            asked = self._tolerated(node.condition, state, is_asked or node.is_a_question)
            asked = [
                each._replace(fault="") if node.is_a_question and each.left_by != "exit" else each
                for each in asked
            ]
            may_be_given = self._unset_reads > reads
            states = self._branch(node, asked, is_asked)
            if may_be_given and _all_fail(states):
                return self._branch(node, [each._replace(succeeded=None) for each in asked], is_asked)
            return states
        if isinstance(node, Case):
            reads, word = self._unset_reads, self._expanded(node.word, state)
            may_be_given = self._unset_reads > reads
            states = self._case(node, word, state)
            return self._case(node, UNKNOWN, state) if may_be_given and _all_fail(states) else states
        if isinstance(node, For):
            states = [state]
            for value in [
                each for word in self._words(node.words, state) for each in self._matching(word, state)
            ]:
                states = _distinct(
                    after
                    for each in states
                    for after in self.run(node.body, each.assigned(**{node.name: value}))
                )
            return states
        if isinstance(node, Function):
            self.functions[node.name] = node.body
            return [state]
        assert isinstance(node, Group)
        if node.is_subshell:
            return [state.after_child(each) for each in self._tolerated(node.body, state, is_asked)]
        return self.run(node.body, state, is_asked)

    def _failed_substitution(self, node: Node, state: State) -> State | None:
        """A lone `NAME=$(program)` fails if the program does."""
        word = node.words[0] if isinstance(node, Command) and len(node.words) == 1 else ""
        found = re.fullmatch(r'(\w+)="?\$\(([\w./-]+)(?: [^()|&;\n]*)?\)"?', word)
        if not found or found[2] in self.functions:
            return None
        faults = [each.fault for each in self._command([found[2]], state, is_asked=False)]
        return state.assigned(**{found[1]: ""}).failing(faults[0]) if faults and all(faults) else None

    def _tolerated(self, nodes: Sequence[Node], state: State, is_asked: bool) -> list[State]:
        self._tolerating += 1
        states = self.run(nodes, state, is_asked)
        self._tolerating -= 1
        return states

    def _branch(self, node: Branch, asked: list[State], is_asked: bool) -> list[State]:
        return [
            after
            for each in asked
            for body, succeeded in ((node.then, True), (node.otherwise, False))
            if each.succeeded in (succeeded, None)
            for after in self.run(body, each._replace(succeeded=succeeded), is_asked)
        ]

    def _case(self, node: Case, word: str, state: State) -> list[State]:
        states = []
        for patterns, body in node.arms:
            if UNKNOWN in word:
                states += self.run(body, state)
            elif any(fnmatchcase(word, self._expanded(each, state)) for each in patterns):
                return self.run(body, state)
        return [*states, state]

    def _command(self, words: list[str], state: State, is_asked: bool) -> list[State]:
        earlier_fault, state = state.fault, state._replace(succeeded=True, fault="")
        if words and words[0] in _DECLARING:
            if any(UNKNOWN in word.partition("=")[0] for word in words):
                state = self.doubting(state)
            if (words[0] == "export" and "-n" not in words) or "-x" in words:
                state = state.exporting(word.partition("=")[0] for word in words[1:])
            words = [*filter(is_assignment, words)]
        unexported = []
        while words and is_assignment(words[0]):
            name, _, value = words.pop(0).partition("=")
            state = state.assigned(**{name: value}).exporting(
                [name] if state.variables.get(_EXPORTS_ALL) else []
            )
            unexported += [] if state.variables.get(EXPORTED + name) else [name]
        if words and unexported:  # only this one command gets them
            after = self._command(words, state.exporting(unexported), is_asked)
            return [each.assigned(**{EXPORTED + name: "" for name in unexported}) for each in after]
        if not words or words[0] in _WITHOUT_EFFECT:
            return [state]
        name, *rest = words
        if name in ("[", "[[", "test"):
            return [
                state._replace(
                    succeeded=conditions.holds(self.host, state.folder, rest if name == "test" else rest[:-1])
                )
            ]
        if name in ("true", "false"):
            return [state._replace(succeeded=name == "true")]
        if name in ("exit", "return"):
            gives_up = name == "exit" and rest not in ([], ["0"])
            return [
                state._replace(left_by="failure", fault=earlier_fault)
                if gives_up
                else state._replace(left_by=name)
            ]
        if name == "set":
            return [self.set_options(rest, state)]
        if name == "cd":
            return [self.entered(rest[-1] if rest else state.variables["HOME"], state)]
        if name == "shift":
            count = rest[0] if rest else "1"
            left = state.arguments[1 + int(count) :] if count.isdecimal() else [UNKNOWN]
            return [state._replace(arguments=[state.arguments[0], *left])]
        if name in ("read", "mapfile", "readarray"):
            return [state.assigned(**dict.fromkeys(filter(str.isidentifier, rest), UNKNOWN))]
        if name == "eval" and UNKNOWN not in "".join(rest):
            return self.run(parse(" ".join(rest)), state, is_asked)
        if name == "unset":
            return [state.assigned(**dict.fromkeys(rest, ""))]
        if name == "exec":
            while rest and rest[0].startswith("-"):
                rest = rest[2:] if rest[0].endswith("a") else rest[1:]  # -a takes a name
            return [each._replace(left_by="exit") for each in self.start(rest, state)] if rest else [state]
        if name in self.functions:
            return self.call([self.functions[name]], state, [state.arguments[0], *rest])
        is_told = name in ("command", "type") or not is_asked
        return [
            each if is_told or each.fault else each._replace(succeeded=None)
            for each in self.start(words, state)
        ]

    def set_options(self, words: list[str], state: State) -> State:
        for before, word in zip(["", *words], words):
            if word == "--":
                return state._replace(arguments=[state.arguments[0], *words[words.index("--") + 1 :]])
            if re.fullmatch("[-+][a-z]*e[a-z]*", word) or word == "errexit":
                state = state.assigned(**{STOPS_ON_ERROR: "" if "+" in before + word else "yes"})
            if re.fullmatch("[-+][a-z]*a[a-z]*", word) or word == "allexport":
                state = state.assigned(**{_EXPORTS_ALL: "" if "+" in before + word else "yes"})
        return state

    def call(self, nodes: Sequence[Node], state: State, arguments: Sequence[str]) -> list[State]:
        """Runs a function or a sourced file, which has arguments of its own and may `return`."""
        states = self.run(nodes, state._replace(arguments=arguments))
        return [
            each._replace(arguments=state.arguments, left_by="" if each.left_by == "return" else each.left_by)
            for each in states
        ]

    def _words(self, written: Sequence[str], state: State) -> list[str]:
        words: list[str] = []
        for word in written:
            if word.strip('"') in ("$@", "${@}") or word in ("$*", "${*}"):
                words += state.arguments[1:]
            elif array := re.fullmatch(r'("?)\$\{(\w+)\[@\]\}\1', word):
                items = _items(array[2], state)
                words += items if array[1] else " ".join(items).split()
            elif assignment := re.fullmatch(r"(?s)(\w+)(\+=|=(?=\()|\[[^]]*\]\+?=)(.*)", word):
                words.append(f"{assignment[1]}={self._bash_value(*assignment.groups(), state=state)}")
            elif word.startswith("$"):  # with no quotes, it is split into words
                words += self._expanded(word, state).split()
            else:
                words.append(self._expanded(word, state))
        return words

    def _bash_value(self, name: str, sign: str, written: str, *, state: State) -> str:
        """What the variable holds after `a=(...)`, `a+=...` or `a[1]=...`."""
        if sign.startswith("[") or "]=" in written:
            return UNKNOWN
        if not written.startswith("("):
            return (state.variables.get(name, "") + self._expanded(written, state))[:_LONGEST_VALUE]
        items = self._words([each.text for each in tokens(written[1:-1]) if each.is_word], state)
        value = _BETWEEN_ITEMS.join([*(_items(name, state) if sign == "+=" else ()), *items])
        return value if len(value) <= _LONGEST_VALUE else UNKNOWN

    def _expanded(self, word: str, state: State) -> str:
        def variable(name: str) -> str:
            own = {
                "PWD": state.folder,
                "#": str(len(state.arguments) - 1),
                "@": " ".join(state.arguments[1:]),
                "*": " ".join(state.arguments[1:]),
                "-": "i" if state.variables.get("PS1") else "",
            }
            if name.isdecimal():
                return "".join(state.arguments[int(name) : int(name) + 1])
            self._unset_reads += name not in own and not state.variables.get(name)
            value = own.get(name, state.variables.get(name, "" if name.isidentifier() else UNKNOWN))
            return UNKNOWN if _BETWEEN_ITEMS in value else value

        return expanded(word, variable, lambda script: self._printed_by(script, state))[:_LONGEST_VALUE]

    def _printed_by(self, script: str, state: State) -> str:
        """Enough for the usual ways in which a script finds its own folder."""
        self.step()
        *before, last = parse(script) or [Command([], 0)]
        if isinstance(last, Branch) and len(last.then) == 1:
            before, last = [*before, *last.condition], last.then[0]
        states = self.run(before, state)
        if len(states) != 1 or not isinstance(last, Command):
            return UNKNOWN
        words = self._words(last.words, states[0])
        name, *operands = [word for word in words if not word.startswith("-")] or [""]
        if name == "pwd":
            return states[0].folder
        if name in ("dirname", "basename") and len(operands) == 1 and UNKNOWN not in operands[0]:
            return (
                (posixpath.dirname(operands[0]) or ".")
                if name == "dirname"
                else posixpath.basename(operands[0])
            )
        if name in ("realpath", "readlink") and len(operands) == 1:
            return self.host.realpath(states[0].absolute(operands[0]))
        return self.output(words, states[0])

    def _matching(self, pattern: str, state: State) -> list[str]:
        folder, name = posixpath.split(pattern)
        names = self.host.names(state.absolute(folder)) if "*" in name else []
        return [posixpath.join(folder, each) for each in names if fnmatchcase(each, name)] or [pattern]


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _items(array: str, state: State) -> list[str]:
    value = state.variables.get(array)
    return value.split(_BETWEEN_ITEMS) if value else []


def _all_fail(states: list[State]) -> bool:
    """A script that gives up for want of a variable, such as a key, will be given it when it is really run."""
    return all(each.left_by == "failure" for each in states)


def _distinct(states: Iterable[State]) -> list[State]:
    found: list[State] = []
    for state in states:
        if state not in found:
            found.append(state)
        if len(found) > _MOST_WAYS:
            raise TooIntricate
    return found
