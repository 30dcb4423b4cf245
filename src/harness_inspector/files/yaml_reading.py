"""Reads YAML as people mean it: `no` and dates stay text, and no key may come twice."""

from __future__ import annotations

import re
from typing import Any

import yaml

from harness_inspector.errors import InputError
from harness_inspector.files.reading import DEEPEST_NESTING, too_deep
from harness_probes.hosts.files import MIB

SIZE_LIMIT = 2 * MIB
_MOST_REPEATED_VALUES = 100_000
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}

Path = tuple[str | int, ...]


class YamlError(InputError):
    def __init__(self, name: str, line: int, problem: str) -> None:
        super().__init__(f"{name} is not valid YAML: line {line}: {problem}.")
        self.line, self.problem = line, problem


class Number(float):
    """A number with a fraction that remembers how it was typed, since 3.10 is not 3.1."""

    text: str


class YamlFile:
    def __init__(self, data: bytes | str, name: str) -> None:
        self.name = name
        self.lines: dict[Path, int] = {}
        self.repeated_keys: list[tuple[int, str]] = []
        self._seen: set[int] = set()
        self._repeats = 0
        if len(data) > SIZE_LIMIT:
            raise InputError(f"{name} is larger than the limit of {SIZE_LIMIT // MIB} MiB for YAML.")
        try:
            # The loader written in C crashes the process on deep nesting.
            root = yaml.compose(data, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            # The library's own message quotes the line, which may hold a secret.
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise YamlError(name, line, str(error.problem)) from None
        except yaml.YAMLError:
            raise InputError(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
        except RecursionError:
            raise too_deep(name) from None
        self.value = self._value(root, ()) if root else None

    def unambiguous_value(self) -> Any:
        for line, key in self.repeated_keys:
            raise YamlError(self.name, line, f"the key {key!r:.60} appears twice")
        return self.value

    def _value(self, node: yaml.Node, path: Path) -> Any:
        if len(path) > DEEPEST_NESTING:
            raise too_deep(self.name)
        if id(node) in self._seen:
            self._repeats += 1 + len(node.value) // 100
            if self._repeats > _MOST_REPEATED_VALUES:
                raise InputError(
                    f"{self.name} has aliases that repeat more than the limit of {_MOST_REPEATED_VALUES:,} values."
                )
        self._seen.add(id(node))
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain_scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(each, (*path, index)) for index, each in enumerate(node.value)]
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise YamlError(self.name, line, "a key must be plain text")
            if key.value in own:
                self.repeated_keys.append((line, key.value))
            self.lines[(*path, key.value)] = line
            own[key.value] = self._value(value, (*path, key.value))
            if key.value == "<<" and isinstance(own["<<"], dict):
                merged = own.pop("<<") | merged
        return merged | own


def _plain_scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"-?(?:0|[1-9][0-9]{0,30})", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]{1,30}(?:\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?|[eE][-+]?[0-9]{1,2})", text):
        number = Number(text)
        number.text = text
        return number
    return text
