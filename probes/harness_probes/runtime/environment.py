"""Environment variables by name, and the locale, time zone and proxy that they select."""

from __future__ import annotations

from harness_probes import families
from harness_probes.hosts.passive import NEEDS_ENVIRONMENT, Host
from harness_probes.model import Findings, NotVisible, observed
from harness_probes.redact import scrub
from harness_probes.runtime.details import VariableDetails

_PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")
_ZONES = "/usr/share/zoneinfo/"


def probe(host: Host) -> Findings:
    if host.declared_env is None:
        raise NotVisible(NEEDS_ENVIRONMENT)
    names = sorted(host.env)
    yield observed(families.VARIABLES, True, details=VariableDetails(names=[*map(scrub, names)]))
    proxies = [name for name in names if name.lower() in _PROXY_VARIABLES and host.env[name]]
    yield observed(families.PROXY, bool(proxies), variables=proxies)

    process = host.live()
    yield observed(families.LOCALE, process.locale())
    minutes = process.utc_offset_minutes()
    offset = f"UTC{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
    yield observed(families.TIME_ZONE, offset, zone=_zone_name(host))


def _zone_name(host: Host) -> str | None:
    if "TZ" not in host.env:
        return host.realpath("/etc/localtime").partition("zoneinfo/")[2]
    # TZ is free text. It is recorded only when it names a real zone, and so holds nothing else.
    name = host.env["TZ"].lstrip(":")
    return name if ".." not in name and host.is_file(_ZONES + name) else None
