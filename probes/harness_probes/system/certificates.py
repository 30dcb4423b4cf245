"""The system's bundle of certificate authorities. Its value is how many it holds."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed

_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def probe(host: Host) -> Findings:
    if host.process:
        host.linux()  # other systems keep theirs in a store that is no file
    for path in _BUNDLES:
        count = (host.read(path) or b"").count(b"-----BEGIN CERTIFICATE-----")
        if count:
            yield observed(families.CERTIFICATES, count, path=path)
            return
    details = Details(cause="None of the usual files holds a certificate.")
    yield observed(families.CERTIFICATES, False, details=details)
