"""Who the code runs as."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, NotVisible, Unverified
from harness_probes.runtime.details import UserDetails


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
    details = UserDetails(uid=uid, name=account.name if account else None)
    yield Finding(families.ROOT_USER, "observed", is_root, "measured", None, vars(details))
