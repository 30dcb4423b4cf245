"""Versions that are spelled in two ways, such as 1.0 and 1.0.0, are one version."""

from __future__ import annotations

import re
from typing import Any

from harness_inspector.versions.schemes import KEYS, scheme_of
from harness_probes import families
from harness_probes.model import Finding


def comparable(value: Any, like: Finding) -> Any:
    """A value of this finding's kind, with each version in a form that all its spellings share."""
    listed = families.of(like.id).lists
    if listed and isinstance(value, dict):
        return {name: _shared_form(listed.order, each) for name, each in value.items()}
    return _shared_form(scheme_of(like), value)


def is_respelled(old: Finding, new: Finding) -> bool:
    if scheme_of(old) != scheme_of(new) or not isinstance(old.value, (str, dict)):
        return False
    has_versions = scheme_of(new) or families.of(new.id).lists
    return bool(has_versions and comparable(old.value, new) == comparable(new.value, new))


def _shared_form(scheme: str | None, version: Any) -> Any:
    if not (scheme and isinstance(version, str)):
        return version
    if scheme == "python":
        # Most need nothing of packaging, which is slow to load.
        if re.fullmatch(r"(?:(?:0|[1-9][0-9]*)\.)*(?:0|[1-9][0-9]*)", version):
            numbers = version.split(".")
            while numbers[1:] and numbers[-1] == "0":
                numbers.pop()
            return ".".join(numbers)
        from packaging.utils import canonicalize_version

        return canonicalize_version(version)
    try:
        # A build label is no spelling, though npm's order passes over it.
        return f"{KEYS[scheme](version)}{version.partition('+')[2]}"
    except ValueError:
        return version
