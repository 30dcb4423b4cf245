"""The languages that Tesseract has data for."""

from __future__ import annotations

import posixpath

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed


def probe(host: Host) -> Findings:
    prefixes = dict.fromkeys(
        [*host.unix_folders("/usr", "/usr/local"), *map(posixpath.dirname, host.program_folders)]
    )
    folders = [
        f"{prefix}/share/{each}"
        for prefix in prefixes
        for each in ("tessdata", "tesseract/tessdata", "tesseract-ocr/tessdata")
    ]
    folders += [
        f"{folder}/{version}/tessdata"
        for folder in host.unix_folders("/usr/share/tesseract-ocr")
        for version in host.names(folder)
    ]
    folders += [f"{each}/tessdata" for each in host.program_folders if host.windows]
    folders += [f"{each}/{inner}" for each in host.path_list("TESSDATA_PREFIX") for inner in ("", "tessdata")]
    for folder in folders:
        try:
            names = [name.rpartition(".") for name in host.names(folder)]
        except OSError as error:
            yield host.unreadable(error)
            continue
        # osd only finds which way up a page is.
        yield from (
            observed(families.OCR_LANGUAGE + stem, True)
            for stem, _, end in names
            if end == "traineddata" and stem != "osd"
        )
