"""Reads a container-structure-test file, and keeps account of every part that goes unused."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from harness_inspector.errors import InputError
from harness_inspector.files.reading import too_deep
from harness_inspector.files.yaml_reading import Path, YamlFile
from harness_inspector.workstation.policy.structure_test import go_syntax

_TRUE, _FALSE = ("true", "yes", "on", "y"), ("false", "no", "off", "n")
_GOSS_KEYS = {"file", "command", "package", "user", "group", "port", "process", "service", "http", "gossfile"}


class _YamlAsTyped(YamlFile):
    """Go keeps the spelling of what it reads as text: `value: True` is not `value: true`."""

    def _value(self, node: yaml.Node, path: Path) -> Any:
        value = super()._value(node, path)
        return node.value if isinstance(node, yaml.ScalarNode) and value is not None else value


class Remarks:
    """They reach standard error, so they name places and never quote a value."""

    def __init__(self) -> None:
        self.lost: list[str] = []
        self.differences: dict[str, None] = {}


class Part:
    """One value of the file. Asking for it as what it is not raises ValueError."""

    def __init__(self, value: Any, place: str, remarks: Remarks) -> None:
        self.value, self.place, self.remarks = value, place, remarks

    @property
    def given(self) -> bool:
        return self.value is not None and self.value != ""

    def lose(self, reason: str) -> None:
        self.remarks.lost.append(f"{self.place} {reason}.")

    def differs(self, how: str) -> None:
        self.remarks.differences[how] = None

    @contextmanager
    def or_lost(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self.lose(str(error))

    def fields(self, *known: str) -> dict[str, "Part"]:
        """The known keys, given or not. Any other is listed as lost. In JSON, Go takes a key in any case."""
        if not isinstance(self.value, dict | None):
            raise ValueError("should be keys with values")
        unread = {each.lower(): each for each in known}
        found = {each: self._child(each, None) for each in known}
        for key, value in (self.value or {}).items():
            if name := unread.pop(key.lower(), None):
                found[name].value = value
            elif value is not None and re.fullmatch(r"(?a)[\w-]{1,60}", key):
                self._child(key, value).lose("is an unknown key")
            else:
                # A slip such as {key: A, value:secret} makes a key of a value.
                self.lose("has an unknown key")
        return found

    def items(self) -> list["Part"]:
        if not isinstance(self.value, list | None):
            raise ValueError("should be a list")
        return [Part(each, f"{self.place}[{at}]", self.remarks) for at, each in enumerate(self.value or [])]

    def each(self, convert: Callable[["Part"], object]) -> None:
        """An item that cannot be converted costs no other."""
        with self.or_lost():
            for item in self.items():
                with item.or_lost():
                    convert(item)

    def text(self) -> str:
        if isinstance(self.value, dict | list):
            raise ValueError("has a list or keys where text belongs")
        return json.dumps(self.value) if isinstance(self.value, bool) else self.value or ""

    def texts(self) -> list[str]:
        return [each.text() for each in self.items()]

    def pattern(self) -> str:
        converted = go_syntax.pattern(self.text())
        if re.search(r"\n|\\[nz]|\$", converted):
            self.differs("Patterns now read a line that ends in CR LF as one that ends in LF.")
        return converted

    def flag(self, default: bool = False) -> bool:
        if self.given and self.text().lower() not in _TRUE + _FALSE:
            raise ValueError("has a value that should be true or false")
        return self.text().lower() in _TRUE if self.given else default

    def number(self, default: int) -> int:
        if self.given and not re.fullmatch(r"-?(?:0|[1-9][0-9]{0,9})", self.text()):
            raise ValueError("has a value that should be a whole number")
        return int(self.text()) if self.given else default

    def _child(self, key: str, value: Any) -> "Part":
        return Part(value, f"{self.place}.{key}" if self.place else key, self.remarks)


def is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def read(content: bytes, name: str) -> tuple[Part, str]:
    """The whole file, and its schema's version."""
    value = _json(content, name) if is_json(name) else _YamlAsTyped(content, name).unambiguous_value()
    keys = {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else {}
    if "schemaversion" not in keys:
        if _GOSS_KEYS & keys.keys():
            raise InputError(
                f"{name} looks like a goss file, which is not converted. See docs/other-tools.md for our keys."
            )
        raise InputError(f"{name} is not a container-structure-test file: it has no schemaVersion.")
    if keys["schemaversion"] not in ("1.0.0", "2.0.0"):
        raise InputError(f"{name} has a schemaVersion other than 1.0.0 and 2.0.0.")
    return Part(value, "", Remarks()), keys["schemaversion"]


def _json(content: bytes, name: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise InputError(f"{name} has an object with the same key twice.")
        return dict(pairs)

    try:
        return json.loads(
            content, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=once_each
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: line {error.lineno}: {error.msg}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except RecursionError:
        raise too_deep(name) from None
