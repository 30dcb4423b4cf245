"""What tells one state of a package's source from another, where its version stays the same."""

from __future__ import annotations

import hashlib
import re

from harness_probes import families
from harness_probes.model import Finding, Source, observed
from harness_probes.python.details import SourceDetails

_REPOSITORY = re.compile(r"(?:git|hg|svn|bzr)[+:]")
_COMMIT = re.compile(r"@([0-9a-f]{40}|[0-9a-f]{64})(?:#.*)?$")
_CHECKSUM = re.compile(r"[#&]sha256=([0-9a-f]{64})(?:&|$)")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
# The starts of the values that say only where a package came from. A wheel's name also fixes its version.
ADDRESS, WHEEL_ADDRESS = "address ", "wheel address "
UNPINNED = "It came from a URL, with no commit or checksum on record."


def source_finding(name: str, url: str, source: Source = "measured") -> Finding | None:
    """`url` is as `pip freeze` writes it. It may hold a token, so only a commit, a checksum or a digest is kept.

    None for a local folder or file, which each build of an image makes anew.
    """
    if _REPOSITORY.match(url):
        kind, match = "commit", _COMMIT.search(url)
    elif url.startswith(("http:", "https:")):
        kind, match = "archive", _CHECKSUM.search(url)
    else:
        return None
    id = families.PYTHON_SOURCE + name
    # A login or a query may be a short secret, which a digest would give away, and they change by themselves.
    address = re.split("[?#]", _LOGIN.sub("", url))[0]
    digest = hashlib.sha256(address.replace("%2B", "+").encode(errors="replace")).hexdigest()[:6]
    is_a_wheel = address.endswith(".whl")
    by_address = (WHEEL_ADDRESS if is_a_wheel else ADDRESS) + digest
    if match:
        details = SourceDetails(address=by_address if kind == "archive" else "")
        return observed(id, f"{kind} {match[1][:12]}", source, details=details)
    since = 3 if is_a_wheel and source == "measured" else None
    return observed(id, by_address, source, details=SourceDetails(since=since))
