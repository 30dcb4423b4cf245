"""What runs on the far side of `--python`, `--via` and `--image`."""

from __future__ import annotations

import json

from harness_probes.hosts.live import LiveHost
from harness_probes.hosts.passive import Host
from harness_probes.request import Request
from harness_probes.runner import collect


def main(request_json: str, marker: str) -> None:
    """Print the findings between two markers, so that they can be told from banners and noise."""
    probes, findings = collect(_host(Request(**json.loads(request_json))))
    answer = {
        "probes": [each.to_json() for each in probes],
        "findings": [each.to_json() for each in findings],
    }
    print(f"\n<{marker}>{json.dumps(answer)}</{marker}>", flush=True)


def _host(request: Request) -> Host:
    if request.image is None:
        return LiveHost(request)
    from harness_probes.hosts.directory import DirectoryHost

    host = DirectoryHost(request, "/")
    host.configure(request.image)
    return host
