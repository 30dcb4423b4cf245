"""Regular expressions that take linear time, as those of goss and container-structure-test do.

Python's own can take years over one line, and cannot be stopped. No library can be had inside a target.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, FrozenSet, Iterator, Tuple

LONGEST_PATTERN = 1000
_MOST_STEPS = 5000
_MOST_REMEMBERED = 20_000
_TOKEN = re.compile(
    r"(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\x[0-9a-fA-F]{2}|\\.|\(\?(?:[ims]+[:)]|:|P?<\w+>)?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|."
)
_CLASSES = {
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "digit": "0-9",
    "xdigit": "0-9a-fA-F",
    "word": r"\w",
    "lower": "a-z",
    "upper": "A-Z",
    "space": r"\s",
    "blank": r" \t",
    "ascii": r"\x00-\x7f",
    "cntrl": r"\x00-\x1f\x7f",
    "graph": "!-~",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
}
_ANCHORS = ("^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B")
_WORD = re.compile(r"\w", re.ASCII)
_FOUND = -1

# The steps that are waiting for a character, and the kind of the last one: "", a line feed, "a" or " ".
_State = Tuple[FrozenSet[int], str]
_Node = Tuple[str, Any]


class Pattern:
    """`^` and `$` hold at each line. Raises ValueError, without quoting it, for a pattern that is not valid."""

    def __init__(self, text: str) -> None:
        if not 0 < len(text) <= LONGEST_PATTERN:
            raise ValueError(f"should be a pattern of 1 to {LONGEST_PATTERN:,} characters")
        # Each step tests a character, tests an anchor or tests nothing, and names the steps that follow.
        self._steps: list[tuple[re.Pattern[str] | str | None, list[int]]] = []
        self._tokens, self._at, self._flags = _TOKEN.findall(text), 0, ""
        try:
            self._start = self._build(self._choice(), _FOUND)
        except (re.error, KeyError, RecursionError):
            raise ValueError("is not a valid regular expression") from None
        if self._at < len(self._tokens):
            raise ValueError("has a ) that closes nothing")
        self._moves: dict[tuple[_State, str], _State | None] = {}
        self._opening = self._first_characters()
        # CR LF is read as LF, unless the pattern is about carriage returns.
        self._names_return = bool(re.search(r"\r|\\x0[dD]|\\r", text.replace("\\\\", "")))

    def search(self, text: str) -> bool:
        state: _State | None = (frozenset(), "")
        at, text = 0, text if self._names_return else text.replace("\r\n", "\n")
        while state and at <= len(text):
            if not state[0] and self._opening:
                skipped = self._opening.search(text, at)
                if not skipped:
                    return False
                at = skipped.start()
                state = state[0], _kind(text[at - 1 : at])
            key = state, text[at : at + 1]
            state = self._moves[key] if key in self._moves else self._move(*key)
            at += 1
        return state is None

    def _move(self, state: _State, char: str) -> _State | None:
        reached = set(self._reached([self._start, *state[0]], (state[1], _kind(char))))
        following = None
        if _FOUND not in reached:
            tests = (self._steps[each] for each in reached)
            taken = (after[0] for test, after in tests if isinstance(test, re.Pattern) and test.match(char))
            following = frozenset(taken), _kind(char)
        if len(self._moves) > _MOST_REMEMBERED:
            self._moves.clear()
        self._moves[state, char] = following
        return following

    def _reached(self, pending: list[int], between: tuple[str, str] | None) -> Iterator[int]:
        seen = set()
        while pending:
            step = pending.pop()
            if step not in seen:
                seen.add(step)
                test, after = self._steps[step] if step != _FOUND else (_WORD, [])
                if isinstance(test, re.Pattern):
                    yield step
                elif test is None or between is None or _holds(test, *between):
                    pending += after

    def _first_characters(self) -> re.Pattern[str] | None:
        """With these, `re` can skip what starts no match."""
        first = set(self._reached([self._start], None))
        tests = [] if _FOUND in first else [self._steps[each][0] for each in first]
        return (
            re.compile("|".join(each.pattern for each in tests if isinstance(each, re.Pattern)))
            if tests
            else None
        )

    def _choice(self) -> _Node:
        choices: list[list[_Node]] = [[]]
        while self._at < len(self._tokens) and self._tokens[self._at] != ")":
            token, self._at = self._tokens[self._at], self._at + 1
            if token == "|":
                choices.append([])
            elif token[0] in "*+?" or (token[0] == "{" and len(token) > 1):
                if not choices[-1] or choices[-1][-1][0] == "repeat":
                    raise ValueError(
                        "has a *, + or ? that repeats nothing. Write \\* for a real star, and .* for any text"
                    )
                choices[-1].append(("repeat", (choices[-1].pop(), *_counts(token))))
            elif token.startswith("(?") and token.endswith(")"):
                self._flags += token[2:-1]
            else:
                choices[-1].append(self._group(token) if token[0] == "(" else self._atom(token))
        return "choice", choices

    def _group(self, opening: str) -> _Node:
        if opening == "(?":
            raise ValueError("uses a look-around or a flag that is not supported")
        outer = self._flags
        self._flags += opening[2:-1] if opening.endswith(":") else ""
        inner = self._choice()
        if self._at == len(self._tokens):
            raise ValueError("has a ( that is never closed")
        self._at, self._flags = self._at + 1, outer
        return inner

    def _atom(self, token: str) -> _Node:
        if token in _ANCHORS:
            return "test", token
        if re.fullmatch(r"\\[1-9]", token):
            raise ValueError("uses a back-reference, which is not supported")
        if token[0] == "[":
            named = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES[found[1]], token[1:])
            token = "[" + re.sub(r"(\\.)|([\[&~|])", lambda found: found[1] or f"\\{found[2]}", named)
        flags = "".join(each for each in "is" if each in self._flags)
        return "test", re.compile(f"(?a{flags}:{token})")

    def _build(self, node: _Node, after: int) -> int:
        """Adds the steps that match the node and go on to `after`, and gives the first."""
        kind, content = node
        if kind == "test":
            return self._add(content, [after])
        if kind == "choice":
            firsts = []
            for sequence in content:
                first = after
                for each in reversed(sequence):
                    first = self._build(each, first)
                firsts.append(first)
            return self._add(None, firsts)
        inner, least, most = content
        first = after
        if most is None:
            first = self._add(None, [after])
            self._steps[first][1].append(self._build(inner, first))
        for _ in range((most or least) - least):
            first = self._add(None, [self._build(inner, first), after])
        for _ in range(least):
            first = self._build(inner, first)
        return first

    def _add(self, test: re.Pattern[str] | str | None, after: list[int]) -> int:
        if len(self._steps) >= _MOST_STEPS:
            raise ValueError(f"repeats too much: it comes to more than the limit of {_MOST_STEPS:,} steps")
        self._steps.append((test, after))
        return len(self._steps) - 1


compiled = lru_cache(maxsize=1024)(Pattern)


def _counts(token: str) -> tuple[int, int | None]:
    if token[0] != "{":
        return (1 if token[0] == "+" else 0), (1 if token[0] == "?" else None)
    least, comma, most = token[1 : token.index("}")].partition(",")
    if int(most or least) > _MOST_STEPS:
        raise ValueError(f"repeats more than the limit of {_MOST_STEPS:,} times")
    if most and int(most) < int(least):
        raise ValueError("has a count whose least is above its most")
    return int(least), int(most) if most else None if comma else int(least)


def _kind(char: str) -> str:
    return char if char in ("", "\n") else "a" if _WORD.match(char) else " "


def _holds(anchor: str, before: str, after: str) -> bool:
    if anchor == "^":  # as for grep, no line starts after the last line break
        return not before or (before == "\n" and bool(after))
    if anchor == "$":
        return after in ("", "\n")
    if anchor in (r"\b", r"\B"):
        return ((before == "a") != (after == "a")) == (anchor == r"\b")
    return not (before if anchor == r"\A" else after)
