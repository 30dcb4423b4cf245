"""Pure parsers for the text databases of dpkg, apk and distroless rpm images."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

_DPKG_FIELD = re.compile(r"\n(Package|Status|Version|Architecture|Source):[ \t]*(.*)")
_DPKG_ABSENT = ("config-files", "not-installed")
_DPKG_PRESENT = ("installed", "triggers-awaited", "triggers-pending")


class Package(NamedTuple):
    name: str
    version: str
    architecture: str
    source: str = ""
    unfinished: str = ""  # the state in which an interrupted installation left it
    source_version: str = ""  # if it is not the package's own
    record: str | bytes = ""  # all that its database says of it


def _paragraphs(text: str) -> list[str]:
    return [f"\n{each}" for each in text.replace("\r\n", "\n").split("\n\n") if each.strip()]


def parse_dpkg(text: str) -> Iterator[Package]:
    for paragraph in _paragraphs(text):
        found = _DPKG_FIELD.findall(paragraph)
        fields = {name: value.strip() for name, value in found}
        # "hold ok installed": only the last word says what is on disk. Distroless images have no Status.
        state = fields.get("Status", "installed").rpartition(" ")[2]
        if state in _DPKG_ABSENT:
            continue
        if not fields.get("Package") or not fields.get("Version") or len(fields) < len(found):
            raise ValueError("an entry lacks its name or version, or has two")
        unfinished = "" if state in _DPKG_PRESENT else state[:30]
        # Source: util-linux (2.38.1-5)
        source, _, source_version = fields.get("Source", "").partition(" ")
        yield Package(
            fields["Package"],
            fields["Version"],
            fields.get("Architecture", ""),
            source,
            unfinished,
            source_version.strip("() "),
            paragraph,
        )


def parse_apk(text: str) -> Iterator[Package]:
    for paragraph in _paragraphs(text):
        fields = dict(re.findall(r"\n([PVAo]):(.*)", paragraph))
        if not fields.get("P") or not fields.get("V"):
            raise ValueError("an entry lacks its name or version")
        yield Package(fields["P"], fields["V"], fields.get("A", ""), fields.get("o", ""), record=paragraph)


def parse_rpm_manifest(text: str) -> Iterator[Package]:
    """What Azure Linux leaves in place of a database: ten fields on each line."""
    for line in filter(None, text.splitlines()):
        fields = line.split("\t")
        if len(fields) < 10:
            raise ValueError("a line has too few fields")
        epoch = f"{fields[8]}:" if fields[8].isdecimal() and int(fields[8]) else ""
        yield Package(fields[0], epoch + fields[1], fields[7], fields[9])
