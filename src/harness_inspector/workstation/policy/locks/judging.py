"""Holds a lock against a snapshot."""

from packaging.requirements import Requirement
from packaging.version import Version

from harness_inspector.requirements import python
from harness_inspector.requirements.verdict import Verdict
from harness_inspector.snapshot import markers
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.locks.conditions import Setting, any_of, holds
from harness_inspector.workstation.policy.locks.model import Lock, Selection
from harness_probes import families

_UNSETTLED = Verdict("unverified", "unknown", "The snapshot does not show whether the lock's marker holds.")


@once_per_snapshot
def selection(snapshot: Snapshot, lock: Lock) -> Selection:
    return lock.select(markers.environment(snapshot))


def judge_whole(lock: Lock, snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    """Markers leave out what the lock's own bounds imply, so they say nothing of a target beyond those."""
    verdicts = [python.judge_python(each, snapshot) for each in lock.pythons]
    best = next((each for each in verdicts if each.status == "pass"), verdicts[0])
    rows = [(f"Python {' or '.join(map(str, lock.pythons))}".strip(), best)]
    setting = Setting(markers.environment(snapshot))
    is_covered = any_of(holds(each, setting) for each in lock.platforms or [""])
    if not is_covered:
        other = Verdict("fail", "another", "The lock was not made for this platform.")
        rows.append((f"{' or '.join(lock.platforms):.200}", _UNSETTLED if is_covered is None else other))
    elif all(lock.packages[place].is_project for place in selection(snapshot, lock)):
        hint = "The lock expects no package here, so nothing was checked. Name its groups or members."
        rows.append(("some package", Verdict("unverified", "empty", hint)))
    return rows


def judge_package(lock: Lock, place: int, snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    """No row for a package that would not be installed."""
    selected = selection(snapshot, lock)
    if place not in selected:
        return []
    name, version, is_project = lock.packages[place]
    expected = f"{name}=={version}" if version else name
    if selected[place] is None:
        return [(expected, _UNSETTLED)]
    verdict = python.judge(Requirement(expected), snapshot)
    if is_project and verdict.is_absent:
        # Images often copy the project's code in, after `uv sync --no-install-project`.
        verdict = Verdict("skip", "the project itself, not installed")
    elif verdict.status == "pass" and version:
        installed = str(snapshot.value(families.PYTHON_PACKAGE + name))
        # To a requirement, 2.5.1+cpu is 2.5.1. To a lock it is another build.
        if Version(installed.removesuffix("+")) != Version(version):
            verdict = Verdict("fail", installed)
    return [(expected, verdict)]
