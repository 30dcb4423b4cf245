"""Runs the probes so that one that raises or hangs costs only its own findings."""

from __future__ import annotations

import threading
from importlib import import_module
from typing import Iterable, NamedTuple

from harness_probes.encoding import well_formed
from harness_probes.hosts.live import LiveHost
from harness_probes.hosts.passive import NEEDS_PROCESS, Host
from harness_probes.model import (
    Finding,
    Gap,
    NotVisible,
    Outcome,
    ProbeRecord,
    Searched,
    Status,
    Unverified,
    is_prefix,
)
from harness_probes.redact import scrub
from harness_probes.registry import PROBES, Probe

_MOST_GAPS_NAMED = 3
_INSTALLED_SOFTWARE = ("python", "system")


class Collection(NamedTuple):
    probes: list[ProbeRecord]
    findings: list[Finding]


class _Stop(NamedTuple):
    outcome: Outcome
    reason: str


def collect(host: Host, probes: Iterable[Probe] = PROBES) -> Collection:
    records = []
    findings: dict[str, Finding] = {}
    for probe in (each for each in probes if each.applies(host) and each.is_asked(host.request)):
        record, found = _run(probe, host)
        records.append(record)
        for finding in found:
            finding.id = well_formed(finding.id)
            if finding.reason:
                finding.reason = scrub(host.tilde(finding.reason))
            findings.setdefault(finding.id, finding)
    return Collection(records, list(findings.values()))


def _run(probe: Probe, host: Host) -> tuple[ProbeRecord, list[Finding]]:
    reason = probe.held_back(host.request)
    said = [_Stop("skipped", reason)] if reason else _listen(probe, host)
    findings = [item for item in said if isinstance(item, Finding)]
    stop = next((item for item in said if isinstance(item, _Stop)), None)
    gaps = list(dict.fromkeys(item.reason for item in said if isinstance(item, Gap)))
    doubt = host.doubt if probe.group in _INSTALLED_SOFTWARE else None
    if doubt and not stop and not probe.covers_only_what_it_names and any(map(is_prefix, probe.covers)):
        gaps.insert(0, doubt)
    if gaps and (not stop or stop.outcome == "not-visible"):
        gaps += [stop.reason] if stop else []
        unnamed = len(gaps) - _MOST_GAPS_NAMED
        stop = _Stop(
            "partial", " ".join(gaps[:_MOST_GAPS_NAMED]) + (f" And {unnamed} more." if unnamed > 0 else "")
        )

    record = ProbeRecord(probe.id, probe.version, probe.safety, "complete", [*map(str, probe.covers)])
    if probe.covers_only_what_it_names:
        record.covers = [each.id for each in findings]
    if not doubt:
        record.searched = next((item.places for item in said if isinstance(item, Searched)), None)
    if stop:
        record.outcome, record.reason = stop.outcome, scrub(host.tilde(stop.reason))
        status: Status = "not-visible" if stop.outcome == "not-visible" else "unverified"
        # A family of ids cannot be listed, so the probe's own id stands in for it.
        open_ids = dict.fromkeys(probe.id if is_prefix(cover) else cover for cover in record.covers)
        findings += [Finding(id, status, None, "measured", record.reason) for id in open_ids]
    return record, findings


def _active_host(host: Host) -> Host:
    if not isinstance(host, LiveHost):
        raise NotVisible(NEEDS_PROCESS)
    from harness_probes.hosts.active import ActiveHost

    return ActiveHost(host.request)


def _listen(probe: Probe, host: Host) -> list[Finding | Gap | Searched | _Stop]:
    said: list[Finding | Gap | Searched | _Stop] = []

    def work() -> None:
        try:
            given = _active_host(host) if probe.safety == "active-safe" else host
            for item in import_module(probe.module).probe(given):
                said.append(item)
        except NotVisible as error:
            said.append(_Stop("not-visible", str(error)))
        except Unverified as error:
            said.append(_Stop("failed", str(error)))
        except OSError as error:
            said.append(_Stop("failed", host.unreadable(error).reason))
        except BaseException as error:
            cause = f"{type(error).__name__}: {error}"
            said.append(_Stop("failed", f"The probe crashed ({cause}). Please report this."))

    worker = threading.Thread(target=work, daemon=True)
    try:
        worker.start()
    except RuntimeError:  # a sandbox at its process limit has no thread to spare
        work()
        return said
    seconds = probe.seconds * host.patience
    worker.join(seconds)
    if worker.is_alive():
        return [*said, _Stop("failed", f"No answer within {seconds:g} s. Try again with --only {probe.id}.")]
    return said
