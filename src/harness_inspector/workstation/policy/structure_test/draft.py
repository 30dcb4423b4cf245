"""The policy as it grows. It takes only what a policy may say, and never replaces what it has."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from harness_inspector.files.yaml_reading import SIZE_LIMIT
from harness_inspector.workstation.policy.model import Rules


class Draft:
    def __init__(self) -> None:
        self.rules: dict[str, Any] = {}
        self._size = 0

    def add(self, rules: dict[str, Any]) -> None:
        self._check(rules)
        if _clash(self.rules, rules):
            raise ValueError("is a second test of the same name, and a policy has room for one")
        _merge(self.rules, rules)

    def add_file(self, glob: str, rule: dict[str, Any]) -> None:
        """A rule that cannot join its path's other rule gets a key of its own, such as /app/ru[n]."""
        for key in _spellings(glob):
            if not _clash(self.rules, {"files": {key: rule}}):
                return self.add({"files": {key: rule}})
        raise ValueError("contradicts the other tests of its path")

    def _check(self, rules: dict[str, Any]) -> None:
        # Every command repeats the global variables, so a small file can make a huge policy.
        self._size += len(str(rules))
        if self._size > SIZE_LIMIT:
            raise OverflowError
        try:
            Rules.model_validate(rules)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ValueError(f"has a value that a policy refuses: {reason}") from None


def _spellings(glob: str) -> Iterator[str]:
    yield glob
    for letter in reversed([*re.finditer("[a-zA-Z0-9]", glob)][-4:]):
        yield f"{glob[: letter.start()]}[{letter[0]}]{glob[letter.end() :]}"


def _clash(old: Any, new: Any) -> bool:
    if isinstance(new, dict):
        return any(key in old and _clash(old[key], each) for key, each in new.items())
    return not isinstance(new, list) and old != new


def _merge(old: dict[str, Any], new: dict[str, Any]) -> None:
    for key, value in new.items():
        if isinstance(value, dict):
            _merge(old.setdefault(key, {}), value)
        elif isinstance(value, list):
            old.setdefault(key, []).extend(value)
        else:
            old[key] = value
