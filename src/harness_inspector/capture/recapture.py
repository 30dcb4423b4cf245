"""Captures now as an earlier snapshot was captured, as far as that is passive."""

from __future__ import annotations

import os

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.capture.target import ON_THIS_MACHINE, Target, local_target
from harness_inspector.errors import InputError
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.registry import PROBES


def recapture(old: Snapshot, options: CaptureOptions) -> Snapshot:
    """What the user names now wins over what the snapshot remembers."""
    if old.imported.get("target") and not options.target:
        kind = old.imported["target"]
        raise InputError(
            f"This compact record came from --{kind}. Give --{kind} again, or name a new snapshot."
        )
    if not options.only and not options.skip:
        options = options._replace(
            skip=[probe.id for probe in PROBES if probe.id in old.options.get("skip", ())]
        )
    options = options._replace(
        target=options.target or _same_target(old.target, options),
        file=options.file or files_of(old),
        skill_text=options.skill_text or old.options.get("skillText") is True,
    )
    remembered = [os.path.expanduser(each) for each in old.options.get("skillsDirs", ())]
    # A folder that is gone is left out, so that its skills come out as no longer verified.
    folders = [
        each for each in remembered if old.target.get("kind") not in ON_THIS_MACHINE or os.path.isdir(each)
    ]
    return take(options._replace(skills_dir=options.skills_dir or folders))


def files_of(snapshot: Snapshot) -> list[str]:
    return list(snapshot.members(families.FILE))


def _same_target(description: dict[str, str], options: CaptureOptions) -> Target | None:
    # A snapshot is data from anywhere, so no program that it names is ever run.
    kind, name = description.get("kind"), os.path.expanduser(description.get("name", ""))
    if kind == "python":
        if not os.path.isfile(name):
            raise InputError(
                f"The old snapshot is of {name}, which is not here. Give --python, or a new snapshot."
            )
        return local_target(description, python_on_disk=name)
    if kind == "root" and options.open_root:
        return options.open_root(name, description.get("python"))
    if kind in ("via", "image", "root"):
        raise InputError(f"This snapshot came from --{kind}. Give --{kind} again, or name a new snapshot.")
    return None
