"""conda's match specifications, as far as a name and versions: `python=3.12`, `openssl >=3.5,<4|1.1.1w`."""

import re
from typing import NamedTuple

from harness_inspector.versions.ranges import Range
from harness_inspector.versions.schemes import conda_key
from harness_probes import names

_CLAUSE = r"(>=|<=|==|!=|~=|[<>=]|)((?:\d+!)?[0-9A-Za-z][0-9A-Za-z._+]*?)(\.?\*)?"
_RUNS = r"[0-9]+|[a-z]+"
_INVALID = (
    "should be a name with an optional range, such as python=3.12 or openssl>=3.5, with no channel or build"
)


class CondaRange(NamedTuple):
    name: str
    text: str
    clauses: list[list[tuple[str, str, bool]]]  # the alternatives, each as in a Range

    def contains(self, scheme: str, version: str) -> bool:
        return not self.clauses or any(all(_meets(version, *each) for each in both) for both in self.clauses)


def parse_conda_range(text: str) -> CondaRange:
    name = re.split(r"[\s<>=!~]", text)[0]
    rest = re.sub(r"(?<=[<>=,|]) | (?=[,|])", "", " ".join(text[len(name) :].split()))
    if "::" in name or "[" in name:
        raise ValueError(_INVALID)
    alternatives = [] if rest in ("", "*", "=*") else rest.split("|")
    clauses = [[_clause(each) for each in both.split(",")] for both in alternatives]
    return CondaRange(names.conda_package(name), rest, clauses)


def _clause(text: str) -> tuple[str, str, bool]:
    match = re.fullmatch(_CLAUSE, text)
    if not match or (match[1] == "~=" and (match[3] or "." not in match[2])):
        raise ValueError(_INVALID)
    operator, bound, star = match.groups()
    try:
        conda_key(bound)
    except ValueError:
        raise ValueError(_INVALID) from None
    # One `=` is about every version that starts so. After < or >, conda passes over a star.
    is_prefix = operator == "=" or (bool(star) and operator in ("", "==", "!="))
    return operator or "==", bound, is_prefix


def _meets(version: str, operator: str, bound: str, is_prefix: bool) -> bool:
    if operator == "~=":
        return _meets(version, ">=", bound, False) and _meets(version, "=", bound.rpartition(".")[0], True)
    compared = _start(version, bound) if is_prefix else version
    return Range("", [(operator, bound, False)]).contains("conda", compared)


def _start(version: str, bound: str) -> str:
    """As much of the version as the bound spells out: `1.1.1` of `1.1.1w`."""
    if "+" in bound:
        return version
    wanted = re.split("[._]", bound.lower())
    parts = re.split("[._]", version.lower().partition("+")[0])[: len(wanted)]
    if len(parts) == len(wanted) and "!" not in parts[-1]:
        parts[-1] = "".join(re.findall(_RUNS, parts[-1])[: len(re.findall(_RUNS, wanted[-1]))])
    return ".".join(parts)
