"""Where the bundle's files go when no folder is named."""

from __future__ import annotations

import os

from harness_inspector.store.folder import DEFAULT_STORE

# Copilot Studio and Claude hand the user whatever is put directly in these.
_HANDED_TO_THE_USER = ("/app/created", "/mnt/user-data/outputs")


def default_store(skill_folder: str) -> str:
    coworks = ["output"] if os.path.isdir("/mnt/user-config") else []
    for folder in (*_HANDED_TO_THE_USER, *coworks):
        if os.path.isdir(folder) and os.access(folder, os.W_OK):
            return folder
    # Agents often change into a skill's folder to run its scripts.
    here, skill = (os.path.join(os.path.realpath(each), "") for each in (".", skill_folder))
    if not here.startswith(skill) and (os.path.isdir(DEFAULT_STORE) or os.access(here, os.W_OK)):
        return DEFAULT_STORE
    return os.path.join(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp", DEFAULT_STORE)
