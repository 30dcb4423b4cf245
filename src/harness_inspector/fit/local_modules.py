"""The project's own files that an import would find."""

from __future__ import annotations

import posixpath

from harness_inspector.fit.need import Need
from harness_inspector.fit.sources import Project


class LocalModules:
    def __init__(self, project: Project) -> None:
        self._files = set(project.files)

    def find(self, need: Need) -> list[str]:
        """The files that importing it would run, or none if Python would not find it in the project."""
        stem = need.name.partition(".")[0]
        folders = (posixpath.dirname(need.file), *filter(None, need.folders))
        paths = (
            posixpath.join(folder, each)
            for folder in folders
            for each in (f"{stem}.py", f"{stem}/__init__.py")
        )
        return [each for each in paths if each in self._files][:1]
