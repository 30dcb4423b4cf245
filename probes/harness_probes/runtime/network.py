"""Whether HTTPS reaches the target. Any HTTP answer counts, an error page too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.model import Findings, observed
from harness_probes.redact import origin, scrub
from harness_probes.runtime.details import HttpsDetails

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

# Leaves room for loading the TLS library inside the promised five seconds.
_SECONDS = 4.5


def probe(host: ActiveHost) -> Findings:
    url = host.request.https_target
    reply = host.https_head(url, _SECONDS)
    reachable = reply.status is not None
    details = HttpsDetails(
        target=origin(url),
        httpStatus=reply.status,
        throughProxy=reply.through_proxy,
        stage=None if reachable else reply.stage,
        cause=reply.cause and scrub(reply.cause),
    )
    yield observed(families.HTTPS, reachable, details=details)
