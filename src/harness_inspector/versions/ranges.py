"""Version ranges for system and npm packages, such as `libc6>=2.36,<3`."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness_inspector.versions.schemes import order, split_package_version

# The results of `order` that each operator accepts.
_ACCEPTS = {
    ">=": (0, 1),
    "<=": (-1, 0),
    "==": (0,),
    "=": (0,),
    "!=": (-1, 1),
    ">": (1,),
    ">>": (1,),
    "<": (-1,),
    "<<": (-1,),
}
_CLAUSE = r"\s*(>=|<=|==|!=|>>|<<|[<>=])\s*([0-9][\w.+~^:-]*?)(\.\*)?\s*"


class Range(NamedTuple):
    name: str
    clauses: list[tuple[str, str, bool]]  # an operator, a version, and whether it ended in .*

    @property
    def text(self) -> str:
        return ",".join(
            f"{operator}{version}{'.*' if wild else ''}" for operator, version, wild in self.clauses
        )

    def contains(self, scheme: str, version: str) -> bool:
        """Raises ValueError if the versions cannot be compared."""
        return all(
            _order(scheme, version, bound, wild) in _ACCEPTS[operator]
            for operator, bound, wild in self.clauses
        )


def parse_range(text: str) -> Range:
    match = re.fullmatch(r"([\w@][\w.+:/-]*)\s*(?:\((.*)\)|(.*))", text.strip())
    rest = (match[2] or match[3] or "") if match else ""
    clauses = [re.fullmatch(_CLAUSE, each) for each in rest.split(",") if rest]
    found = [(each[1], each[2], bool(each[3])) for each in clauses if each]
    if (
        not match
        or len(found) < len(clauses)
        or any(wild and operator not in ("==", "=", "!=") for operator, _, wild in found)
    ):
        raise ValueError("should be a name with an optional range, such as libc6>=2.36,<3 or git==2.39.*")
    return Range(match[1], found)


def _order(scheme: str, version: str, bound: str, wild: bool) -> int:
    if scheme not in ("npm", "conda"):
        # `git>=2.50` must not pass on 1:2.39, so a bound is compared only with the parts that it has.
        epoch, upstream, revision = split_package_version(version)
        bound_epoch, _, bound_revision = split_package_version(bound)
        version = f"{epoch or 0}:{upstream}" if bound_epoch else upstream
        if bound_revision and revision:
            version += f"-{revision}"
    if wild:
        return 0 if re.match(rf"{re.escape(bound)}(?![0-9])", version) else 1
    return order(scheme, version, bound)
