"""Pure parsers for the files in a dist-info or egg-info folder."""

from __future__ import annotations

import codecs
import re

from harness_probes.encoding import decode
from harness_probes.redact import origin

_WANTED_HEADER = re.compile(
    r"\n(name|version|summary|home-page|project-url|requires-dist|provides-extra):[ \t]*(.*(?:\n[ \t].*)*)",
    re.IGNORECASE | re.ASCII,
)
# One match for each run of RECORD rows under the same top-level name, however long the run.
_RECORD_RUN = re.compile(r'^"?([^/,\n]+)(?:/.*\n(?:\1/.*\n)*|,)', re.MULTILINE)
_MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")


def parse_headers(data: bytes) -> dict[str, list[str]]:
    """The headers that the inventory uses, by lower-case name. The email package is far slower."""
    head = (b"\n" + data[: data.find(b"\n\n") + 1 or None].lstrip(codecs.BOM_UTF8)).partition(b"\n\n")[0]
    text = decode(head.partition(b"\n\r\n")[0])
    headers: dict[str, list[str]] = {}
    for name, value in _WANTED_HEADER.findall(text):
        headers.setdefault(name.lower(), []).append(
            " ".join(value.split()) if "\n" in value else value.strip()
        )
    return headers


def parse_folder_name(entry: str) -> tuple[str, str | None]:
    """The name and version in `foo_bar-1.0.dist-info` or `foo_bar-1.0-py3.9.egg-info`."""
    stem = entry.rpartition(".")[0]
    match = re.match(r"(.+?)-(\d[^-]*)", stem)
    return (match[1], match[2]) if match else (stem, None)


def parse_requires_txt(text: str) -> list[str]:
    """An egg's requirements, with each `[extra:marker]` section written as a marker."""
    requirements, marker = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, condition = line.strip("[]").partition(":")
            clauses = [f"({condition})"] if condition else []
            clauses += [f'extra == "{extra}"'] if extra else []
            marker = " ; " + " and ".join(clauses) if clauses else ""
        elif not line.startswith("#"):
            requirements.append(line + marker)
    return requirements


def without_url_secrets(requirement: str) -> str:
    if "://" in requirement:
        return re.sub(r"(?<![\w+.-])[\w+.-]+://\S*", lambda url: origin(url[0]), requirement)
    return requirement


def documentation_url(headers: dict[str, list[str]]) -> str | None:
    labelled = {}
    for entry in headers.get("project-url", ()):
        label, _, address = entry.partition(",")
        labelled[label.lower().replace(" ", "").replace("-", "")] = address.strip()
    preferred = map(labelled.get, ("documentation", "docs", "homepage"))
    for url in (*preferred, *headers.get("home-page", ()), *labelled.values()):
        if url and url.startswith("http"):
            return url
    return None


def top_level_entries(record: str) -> list[str]:
    """The files and folders that a RECORD puts directly in the site folder."""
    return list(dict.fromkeys(_RECORD_RUN.findall(record + "\n")))


def module_name(entry: str) -> str | None:
    """`foo` for `foo.py` or `foo.cpython-312-x86_64-linux-gnu.so`. None for a file that is no module."""
    stem = entry.partition(".")[0]
    return stem if entry.endswith(_MODULE_SUFFIXES) and stem.isidentifier() else None


def namespace_members(record: str, namespace: str) -> list[str]:
    """What a RECORD puts under a folder with no `__init__.py`, such as `google.protobuf`."""
    rows = [row.partition(",")[0] for row in record.split("\n") if row.startswith(f"{namespace}/")]
    paths = [path for path in rows if path.endswith((".py", ".so", ".pyd"))]
    packages = {path.rpartition("/")[0] for path in paths if path.endswith("/__init__.py")}
    members = set()
    for path in paths:
        parts = path.split("/")
        depth = next((n for n in range(1, len(parts)) if "/".join(parts[:n]) in packages), len(parts))
        names = [*parts[: depth - 1], module_name(parts[depth - 1]) or parts[depth - 1]]
        if all(name.isidentifier() for name in names):
            members.add(".".join(names))
    return sorted(members)
