"""Opens a snapshot by any of the names that a user can give it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.files.claims import claim_input
from harness_inspector.files.resources import resource
from harness_inspector.notices import note
from harness_inspector.snapshot.loading import load, parse
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import environments, references


def open_snapshot(reference: str, store: str) -> Snapshot:
    # A skill's folder may well have this name, but a file of that name is the user's to mean.
    if reference == references.REFERENCE_SNAPSHOT and not os.path.isfile(reference):
        references.warn_of_hidden_folder(reference, note)
        return parse(resource(f"catalog/{reference}.json"), reference)
    snapshot = load(references.find(reference, store, note))
    if snapshot.target.get("kind") in ("root", "python"):
        # `diff OLD` reads it again.
        claim_input(os.path.expanduser(snapshot.target.get("name", "")))
    return snapshot


def warn_of_mixed_store(old: str, new: str, snapshots: Sequence[Snapshot], store: str) -> None:
    """In a store that several environments share, `previous` and `latest` may be of different ones."""
    mixed = environments.mixture(snapshots)
    if mixed and references.may_stray(old, new, store):
        note(
            f"Warning: this store mixes {mixed}, so these two may be of different environments. {environments.ADVICE}"
        )


def open_or_take(reference: Snapshot | str | None, options: CaptureOptions, store: str) -> Snapshot:
    """The snapshot that a verdict will rest on: the named one, or else a new one."""
    if reference is None:
        return take(options)
    options.refuse_with("--snapshot")
    snapshot = open_snapshot(reference, store) if isinstance(reference, str) else reference
    snapshot.require_whole("judged")
    return snapshot
