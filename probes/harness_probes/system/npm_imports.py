"""Follows what an npm package's code loads as it starts. Slimming by folder name, such as `doc`, can take some of it."""

from __future__ import annotations

import posixpath
import re
from typing import Iterable

from harness_probes.encoding import decode
from harness_probes.hosts.passive import Host

# What node tries after a path.
_ENDINGS = ("", ".js", ".json", ".node", "/index.js", "/index.json", "/index.node")
# Only a statement at the margin surely runs.
_LOADS = re.compile(
    r"""(?m)^(?:(?:const|let|var) [\w${}, :]{1,200} = require\(|require\(|(?:import|export) (?!type )[\w${}, *]{1,400} from )"""
    r"""["'](\.\.?/[\w./@-]{1,200})["']"""
)
_MOST_FILES = 40
_START = 8192


def resolved(host: Host, folder: str, entry: str) -> str | None:
    path = posixpath.normpath(f"{folder}/{entry}")
    return next(
        (path + each for each in _ENDINGS if host.is_visible(path + each) and host.is_file(path + each)), None
    )


def lost_file(host: Host, folder: str, entries: Iterable[str]) -> str | None:
    """One that the first few files load, and that is gone."""
    files = [*dict.fromkeys(filter(None, (resolved(host, folder, each) for each in entries)))]
    for file in files:  # it grows as imports are met
        # A template or a comment may hold code that is only text.
        start = re.split(
            r"`|\n/\*(?!\*\n \*)[^\n]*(?<!\*/)\n", decode(host.head(file, _START) or b""), maxsplit=1
        )[0]
        for wanted in _LOADS.findall(start):
            path = posixpath.normpath(f"{posixpath.dirname(host.realpath(file))}/{wanted}")
            found = resolved(host, "", path[1:])
            if not found and not host.is_visible(path):
                return path
            if found and found.endswith("js") and found not in files and len(files) < _MOST_FILES:
                files.append(found)
    return None
