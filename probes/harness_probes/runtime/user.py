"""Who the code runs as."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, NotVisible, Unverified, observed


def probe(host: Host) -> Findings:
    account = host.account
    user = (host.user or "").partition(":")[0]
    uid = host.uid
    if host.process:
        is_root = host.process.is_administrator()
    elif not user:
        raise NotVisible("Files alone do not say who runs them. Use an image archive, or --image.")
    elif uid is None:
        raise Unverified(f"The image's user {user!r} is not in its /etc/passwd. Give USER a number.")
    else:
        is_root = not uid
    finding = observed(families.ROOT_USER, is_root)
    finding.details.update(uid=uid, name=account.name if account else None)
    yield finding
