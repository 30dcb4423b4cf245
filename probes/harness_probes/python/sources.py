"""What tells one state of a package's source from another, where its version stays the same."""

from __future__ import annotations

import re

from harness_probes import families
from harness_probes.model import Finding, Source, observed, unverified

_REPOSITORY = re.compile(r"(?:git|hg|svn|bzr)[+:]")
_COMMIT = re.compile(r"@([0-9a-f]{40}|[0-9a-f]{64})(?:#.*)?$")
_CHECKSUM = re.compile(r"[#&]sha256=([0-9a-f]{64})(?:&|$)")


def source_finding(name: str, url: str, source: Source = "measured") -> Finding | None:
    """`url` is as `pip freeze` writes it. It may hold a token, so only a commit or a checksum is kept.

    None for a wheel with no checksum, and for a local folder or file, which each build of an image makes anew.
    """
    if _REPOSITORY.match(url):
        kind, match = "commit", _COMMIT.search(url)
    elif url.startswith(("http:", "https:")) and (
        _CHECKSUM.search(url) or not re.split("[?#]", url)[0].endswith(".whl")
    ):
        kind, match = "archive", _CHECKSUM.search(url)
    else:
        return None
    id = families.PYTHON_SOURCE + name
    if match:
        return observed(id, f"{kind} {match[1][:12]}", source)
    return unverified(id, "It came from a URL, with no commit or checksum on record.", source)
