"""The verdict on `packages.exact`: the main environment holds nothing that the policy does not account for."""

from collections.abc import Iterator, Sequence

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness_inspector.requirements import python
from harness_inspector.requirements.files import Line
from harness_inspector.requirements.verdict import Verdict, unknown
from harness_inspector.snapshot.markers import applies
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.locks.judging import selection
from harness_inspector.workstation.policy.locks.model import Lock
from harness_probes import families
from harness_probes.names import normalise
from harness_probes.python.details import EnvironmentDetails, PackageDetails

# venv and base images put these in, and locks leave them out.
_INSTALLERS = ("pip", "setuptools", "wheel")
_EXPECTED = "no other package"


def judge(locks: Sequence[Lock], lines: Sequence[Line], snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    interpreter = python.judge_python(SpecifierSet(), snapshot)
    if interpreter.status != "pass":
        return [(_EXPECTED, interpreter)]
    wanted = [each for each in lines if not each.is_constraint]
    needs = _Needs(snapshot)
    needs.follow([*map(Requirement, _INSTALLERS), *(each.requirement for each in wanted if each.requirement)])
    if wanted and snapshot.imported:
        needs.doubt = "This snapshot does not record what each package needs."
    for line in wanted:
        if line.requirement is None and applies(line.marker, snapshot) is not False:
            needs.doubt = f"{line.file}:{line.number} names no package, and may be what brings it in."
    for lock in locks:
        for place, answer in selection(snapshot, lock).items():
            needs.allow(lock.packages[place].name, answer)
        if lock.unlisted_project:
            needs.allow(lock.unlisted_project, True)
    rows = [*_surplus(needs, snapshot), *((_EXPECTED, each) for each in _unlisted(snapshot))]
    count = len(snapshot.members(families.PYTHON_PACKAGE))
    return rows or [(_EXPECTED, Verdict("pass", f"{count:,} in the main environment, all accounted for"))]


class _Needs:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.allowed: dict[str, bool | None] = {}  # None where a marker cannot be settled
        self.doubt = ""  # why any other package might be needed too

    def allow(self, name: str, answer: bool | None) -> None:
        self.allowed[name] = self.allowed.get(name) or answer

    def follow(self, requirements: Sequence[Requirement]) -> None:
        pending = [(each, self._answer(True, each.marker, "")) for each in requirements]
        seen: set[tuple[str, str, bool | None]] = set()
        while pending:
            requirement, answer = pending.pop()
            name = normalise(requirement.name)
            package = self._snapshot.by_id.get(families.PYTHON_PACKAGE + name)
            if answer is False or package is None:
                continue
            self.allow(name, answer)
            for extra in ("", *map(normalise, requirement.extras)):
                if (name, extra, answer) in seen:
                    continue
                seen.add((name, extra, answer))
                for _, other in python.requirements_of(package):
                    if other:
                        pending.append((other, self._answer(answer, other.marker, extra)))
                    else:
                        self.doubt = f"A requirement of {name} does not parse, and may be what brings it in."

    def _answer(self, so_far: bool | None, marker: Marker | None, extra: str) -> bool | None:
        answer = applies(marker, self._snapshot, extra)
        return so_far if answer else answer


def _surplus(needs: _Needs, snapshot: Snapshot) -> Iterator[tuple[str, Verdict]]:
    for name, package in snapshot.members(families.PYTHON_PACKAGE).items():
        found = ", ".join(package.versions) or "present"
        if name not in needs.allowed and not needs.doubt:
            yield (
                f"no {name}",
                Verdict("fail", found, "Nothing in the policy needs it. Remove it, or list it."),
            )
        elif not needs.allowed.get(name):
            hint = needs.doubt or "The snapshot does not show whether the marker that asks for it holds."
            yield f"no {name}", Verdict("unverified", found, hint)


def _unlisted(snapshot: Snapshot) -> Iterator[Verdict]:
    """Why the list of packages may not be all that is installed."""
    if gap := snapshot.gap(families.PYTHON_PACKAGE):
        yield unknown(gap)
    elif snapshot.imported:
        yield Verdict(
            "unverified", "not recorded", "Another tool made this list. Capture with harness-inspector."
        )
    for name, package in snapshot.members(families.PYTHON_PACKAGE).items():
        if shadow := package.read(PackageDetails).hiddenBy:
            yield Verdict("unverified", f"other code in place of {name}", f"{shadow} Remove that copy.")
    modules = snapshot.read(families.PYTHON_MODULES, EnvironmentDetails)
    if loose := [each for each in modules.unpackaged if each not in modules.notInstalled]:
        hint = (
            "They may be packages without their metadata. Keep the dist-info folders, or remove the modules."
        )
        yield Verdict("unverified", f"modules in no package: {', '.join(loose):.200}", hint)
