"""Takes a new snapshot of a target. `capture`, `diff` and `check` all look through here."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from harness_inspector import __version__
from harness_inspector.commands.console import note
from harness_inspector.commands.output import comma_list
from harness_inspector.errors import InputError, shown
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.model import TIME_FORMAT, Snapshot
from harness_probes import families, registry
from harness_probes.hosts.live import LiveHost
from harness_probes.redact import origin
from harness_probes.request import DEFAULT_HTTPS_TARGET, Request
from harness_probes.runner import Collection, collect

ON_THIS_MACHINE = ("local", "python")


class Target(NamedTuple):
    description: dict[str, str]
    collect: Callable[[Request], Collection]


def local_target(description: dict[str, str], python_on_disk: str | None = None) -> Target:
    return Target(
        description, lambda request: collect(LiveHost(request._replace(python_on_disk=python_on_disk)))
    )


class CaptureOptions(NamedTuple):
    """The options that decide what a capture sees."""

    target: Target | None = None  # None is the sandbox that this runs in
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    tools: Sequence[str] = ()
    skills_dir: Sequence[str] = ()
    skill_text: bool = False
    active_safe: bool = False
    https_target: str | None = None
    prove: bool = False
    programs: Sequence[str] = ()  # those that a policy requires

    def refuse_with(self, instead: str) -> None:
        if any(self._replace(programs=())):
            raise InputError(f"With {instead} nothing is captured, so leave out the options that say how.")


def take(look: CaptureOptions, label: str | None = None) -> Snapshot:
    target = look.target or local_target({"kind": "local"})
    request = _request(look, target)
    _announce(request)
    captured_at = time.strftime(TIME_FORMAT, time.gmtime())
    probes, findings = target.collect(request)
    texts = {each.id: each for each in findings if "text" in each.details} if request.skill_text else {}
    for finding in findings:
        if "rawFrontmatter" in finding.details:
            from harness_inspector.capture.agent.skill_spec import read_frontmatter

            read_frontmatter(finding, texts.get(families.SKILL_INSTRUCTIONS + finding.id.partition(":")[2]))
    skills_dirs = [home_as_tilde(each) for each in request.skills_dirs]
    options = {"skip": request.skipped, "skillsDirs": skills_dirs, "skillText": request.skill_text}
    options = {key: value for key, value in options.items() if value}
    return seal(
        captured_at,
        {"version": __version__},
        target.description,
        probes,
        findings,
        label=label,
        options=options,
    )


def home_as_tilde(path: str) -> str:
    host = LiveHost(Request())
    return host.tilde(host.slashed(path))


def _request(look: CaptureOptions, target: Target) -> Request:
    try:
        skipped = registry.left_out(comma_list(look.only), comma_list(look.skip))
    except LookupError as error:
        raise InputError(error) from None
    if look.prove and not look.active_safe:
        raise InputError("--prove runs installed libraries, so it needs --active-safe too.")
    if look.https_target is not None:
        _check_https_target(look.https_target)
    agent_report = {}
    if look.tools:
        from harness_inspector.capture.agent import observations

        agent_report = observations.read(look.tools)
    on_this_machine = target.description["kind"] in ON_THIS_MACHINE
    return Request(
        skipped,
        look.active_safe,
        look.https_target or DEFAULT_HTTPS_TARGET,
        look.prove,
        programs=look.programs,
        skills_dirs=[_local_folder(each) if on_this_machine else each for each in look.skills_dir],
        skill_text=look.skill_text,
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
