"""The Python API. It never prints or exits, and raises `InputError` where a command would exit with 2."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypedDict, TypeVar, Unpack

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.catalog import libraries
from harness_inspector.commands import verbs
from harness_inspector.commands.fit import assess
from harness_inspector.commands.opening import open_or_take, open_snapshot
from harness_inspector.diff.compare import compare as compare_snapshots
from harness_inspector.diff.model import Diff as Diff
from harness_inspector.document import text
from harness_inspector.document.model import Document
from harness_inspector.errors import InputError as InputError
from harness_inspector.fit import judging, verdicts
from harness_inspector.fit import views as fit_views
from harness_inspector.requirements.verdict import Status
from harness_inspector.snapshot.model import Snapshot as Snapshot
from harness_inspector.store import references
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.policy import loading, results
from harness_inspector.workstation.policy import views as policy_views
from harness_inspector.workstation.targets.choice import choose_target

Path: TypeAlias = str | os.PathLike[str]
_Row = TypeVar("_Row")


class Capture(TypedDict, total=False):
    """The command line's options for a capture, by the same names."""

    python: Path
    via: str
    image: str
    engine: str
    root: Path
    platform: str
    tag: str
    timeout: float
    only: str | Sequence[str]
    skip: str | Sequence[str]
    tools: Path | Sequence[Path]
    skills_dir: Path | Sequence[Path]
    skill_text: bool
    file: str | Sequence[str]
    active_safe: bool
    https_target: str
    prove: bool


@dataclass(frozen=True, repr=False)
class Result(Generic[_Row]):
    """A verdict. It is true only if it passed, and it shows as the command's report."""

    status: Status
    rows: Sequence[_Row]
    snapshot: Snapshot
    _document: Callable[[Sequence[_Row], Snapshot], Document] = field(compare=False)
    projects: Sequence[verdicts.Fit] = ()  # only from `check_fit`

    def __bool__(self) -> bool:
        return self.status == "pass"

    def __repr__(self) -> str:
        return text.render(self._document(self.rows, self.snapshot))


def take_snapshot(label: str | None = None, **capture: Unpack[Capture]) -> Snapshot:
    """As `capture`, but it writes no file."""
    if label is not None:
        references.check_label(label)
    return take(_options(capture), label)


def load(reference: Path, store: Path = DEFAULT_STORE) -> Snapshot:
    """A saved snapshot, by its file or by any other name that the commands take."""
    return open_snapshot(os.fspath(reference), os.fspath(store))


def compare(old: Snapshot | Path, new: Snapshot | Path, ignore: str | Sequence[str] = ()) -> Diff:
    """As `diff`."""
    return compare_snapshots(_opened(old), _opened(new), _strings(ignore))


def check(
    policy: Path | Mapping[str, Any],
    snapshot: Snapshot | Path | None = None,
    *,
    baseline: Snapshot | Path | None = None,
    ignore: str | Sequence[str] = (),
    fail_on: str = "any",
    **capture: Unpack[Capture],
) -> Result[results.Outcome]:
    """As `check`. The policy is a file, or a dictionary with the same keys."""
    if isinstance(policy, Mapping):
        rules = loading.parse(
            json.dumps(dict(policy), default=os.fspath, ensure_ascii=False).encode(), "policy"
        )
    else:
        rules = loading.load(os.fspath(policy))
    approved, options = _named(baseline), _options(capture)
    options = results.asking_for(rules, options, approved) if snapshot is None else options
    seen = open_or_take(_named(snapshot), options, DEFAULT_STORE)
    outcomes = results.apply(rules, seen, approved, _strings(ignore), fail_on)
    return Result(results.overall(outcomes), outcomes, seen, policy_views.document)


def check_fit(
    paths: Path | Sequence[Path], snapshot: Snapshot | Path | None = None, **capture: Unpack[Capture]
) -> Result[judging.Item]:
    """As `fit`."""
    if not _strings(paths):
        raise InputError("Name at least one path to check.")
    saved = {} if snapshot is None else {"the snapshot": _opened(snapshot)}
    fits = assess(_strings(paths), saved, _options(capture), libraries.load(), None)
    items = [item for each in fits for item in each.items]
    return Result(fit_views.overall(fits), items, fits[0].snapshot, lambda *_: fit_views.document(fits), fits)


def _options(capture: Mapping[str, Any]) -> CaptureOptions:
    declared = {
        each.name: each for group in (choose_target, CaptureOptions) for each in verbs.declared_by(group)
    }
    given: dict[str, Any] = {}
    for name, value in capture.items():
        # A misspelt `image` must not quietly turn into a check of this machine.
        if name not in declared or value is None:
            raise TypeError(f"{name}={value!r} is not an option. The options are {', '.join(declared)}.")
        is_path = isinstance(value, os.PathLike)
        given[name] = _strings(value) if declared[name].repeats else os.fspath(value) if is_path else value
    return verbs.call(CaptureOptions, {**given, "target": verbs.call(choose_target, given)})


def _named(snapshot: Snapshot | Path | None) -> Snapshot | None:
    return None if snapshot is None else _opened(snapshot)


def _opened(snapshot: Snapshot | Path) -> Snapshot:
    return snapshot if isinstance(snapshot, Snapshot) else load(snapshot)


def _strings(one_or_many: Path | Iterable[Path]) -> list[str]:
    many = [one_or_many] if isinstance(one_or_many, str | os.PathLike) else one_or_many
    return [os.fspath(each) for each in many]
