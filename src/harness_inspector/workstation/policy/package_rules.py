"""The rules for `packages.lock` and `packages.exact`, which need files beside the policy."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from packaging.requirements import Requirement

from harness_inspector.errors import InputError
from harness_inspector.files.yaml_reading import Path
from harness_inspector.requirements.files import Line
from harness_inspector.workstation.policy.model import LockFile, Policy
from harness_inspector.workstation.policy.rule import Rule
from harness_probes.names import normalise

if TYPE_CHECKING:
    from harness_inspector.workstation.policy.locks.model import Lock


def rules_of(
    policy: Policy, folder: str, lines: Mapping[Path, Sequence[Line]]
) -> Iterator[tuple[Path, Rule | str]]:
    """Each rule or problem, and its key. An `exact` under `warn` also counts what the rest of the policy lists."""
    locks: list[Lock] = []
    listed: list[Line] = []
    is_about_something = False
    for start, packages in (((), policy.packages), (("warn",), policy.warn.packages)):
        if packages.lock:
            try:
                lock, rules = _lock_rules(packages.lock, folder)
            except InputError as error:
                yield (*start, "packages", "lock"), str(error).rstrip(".")
            else:
                locks.append(lock)
                yield from (((*start, "packages", "lock"), each) for each in rules)
        listed += [*lines.get(start, ()), *(Line("", 0, Requirement(each)) for each in packages.require)]
        is_about_something |= bool(packages.lock or packages.requirements or packages.require)
        place = (*start, "packages", "exact")
        if packages.exact and is_about_something:
            from harness_inspector.workstation.policy import exact

            yield place, Rule("packages.exact", partial(exact.judge, tuple(locks), tuple(listed)))
        elif packages.exact:
            yield place, "packages.exact needs a `lock`, `requirements` or `require` to be exact about"


def _lock_rules(wanted: LockFile, folder: str) -> tuple[Lock, list[Rule]]:
    from harness_inspector.workstation.policy.locks import judging, reading
    from harness_inspector.workstation.policy.locks.model import Choice

    path = os.path.join(folder, wanted.file).replace(os.sep, "/")
    choice = Choice(
        *(frozenset(map(normalise, each)) for each in (wanted.groups, wanted.extras, wanted.members))
    )
    lock, lines = reading.read(path, choice)
    return lock, [
        Rule("packages.lock", partial(judging.judge_whole, lock), f"{path}:1"),
        *(
            Rule(
                "packages.lock",
                partial(judging.judge_package, lock, place),
                f"{path}:{line}",
                package=lock.packages[place].name,
            )
            for place, line in enumerate(lines)
        ),
    ]
