"""Takes a new snapshot of a target."""

from __future__ import annotations

import os
import time

from harness_inspector import __version__
from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.target import ON_THIS_MACHINE, Target, home_as_tilde, local_target
from harness_inspector.declaration import comma_list
from harness_inspector.errors import InputError, shown
from harness_inspector.notices import note
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.model import TIME_FORMAT, Snapshot
from harness_probes import families, registry
from harness_probes.agent.details import SkillDetails
from harness_probes.redact import origin
from harness_probes.request import DEFAULT_HTTPS_TARGET, Request


def take(options: CaptureOptions, label: str | None = None) -> Snapshot:
    target = options.target or local_target({"kind": "local"})
    request = _request(options, target)
    _announce(request)
    captured_at = time.strftime(TIME_FORMAT, time.gmtime())
    probes, findings = target.collect(request)
    by_id = {
        each.id: each
        for each in findings
        if each.id.startswith((families.SKILL, families.SKILL_INSTRUCTIONS))
    }
    for id, finding in by_id.items():
        if finding.read(SkillDetails).rawFrontmatter:
            from harness_inspector.capture.agent.skill_spec import read_frontmatter

            read_frontmatter(
                finding, by_id.get(families.SKILL_INSTRUCTIONS + id.removeprefix(families.SKILL))
            )
    skills_dirs = [home_as_tilde(each) for each in request.skills_dirs]
    asked = {"skip": request.skipped, "skillsDirs": skills_dirs, "skillText": request.skill_text}
    return seal(
        captured_at,
        {"version": __version__},
        target.description,
        probes,
        findings,
        label=label,
        options={key: value for key, value in asked.items() if value},
    )


def _request(options: CaptureOptions, target: Target) -> Request:
    try:
        skipped = registry.left_out(comma_list(options.only), comma_list(options.skip))
    except LookupError as error:
        raise InputError(error) from None
    if options.prove and not options.active_safe:
        raise InputError("--prove runs installed libraries, so it needs --active-safe too.")
    if options.https_target is not None:
        _check_https_target(options.https_target)
    agent_report = {}
    if options.tools:
        from harness_inspector.capture.agent import observations

        agent_report = observations.read(options.tools)
    on_this_machine = target.description["kind"] in ON_THIS_MACHINE
    return Request(
        skipped,
        options.active_safe,
        options.https_target or DEFAULT_HTTPS_TARGET,
        options.prove,
        programs=options.programs,
        skills_dirs=[_local_folder(each) if on_this_machine else each for each in options.skills_dir],
        skill_text=options.skill_text,
        agent_report=agent_report,
    )


def _local_folder(path: str) -> str:
    if not os.path.isdir(path):
        raise InputError(f"--skills-dir {shown(path)}: there is no such folder.")
    return os.path.abspath(path).replace(os.sep, "/")


def _check_https_target(url: str) -> None:
    from urllib.parse import urlsplit

    from harness_probes.hosts.addresses import is_metadata_address

    try:
        parts = urlsplit(url)
        usable = parts.scheme == "https" and parts.hostname and parts.port != 0 and parts.username is None
    except ValueError:
        usable = False
    if not usable or not url.isascii() or " " in url:
        # The URL is not quoted back: it may hold a password.
        raise InputError(
            f"--https-target must be an https:// URL with no login, such as {DEFAULT_HTTPS_TARGET}"
        )
    if is_metadata_address(parts.hostname or ""):
        raise InputError(
            "--https-target is, or could stand for, a cloud metadata address. Those are never contacted."
        )


def _announce(request: Request) -> None:
    for probe in registry.PROBES:
        if probe.safety == "active-safe" and not probe.held_back(request):
            note(
                f"Active check {probe.id}: {probe.reads.replace('--https-target', origin(request.https_target))}."
            )
