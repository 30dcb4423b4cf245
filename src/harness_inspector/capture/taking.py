"""Takes a new snapshot of a target."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence

from harness_inspector import __version__
from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.target import ON_THIS_MACHINE, Target, home_as_tilde, local_target
from harness_inspector.declaration import comma_list
from harness_inspector.errors import InputError, shown
from harness_inspector.notices import note
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.model import TIME_FORMAT, Snapshot
from harness_probes import families, globs, registry
from harness_probes.agent.details import SkillDetails
from harness_probes.model import Finding
from harness_probes.redact import origin
from harness_probes.request import DEFAULT_HTTPS_TARGET, Question, Request
from harness_probes.runner import Collection

_ANSWERING = "policy."  # the probes whose findings stay out of the snapshot


def take(options: CaptureOptions, label: str | None = None) -> Snapshot:
    target = options.target or local_target({"kind": "local"})
    request = _request(options, target)
    _announce(request)
    captured_at = time.strftime(TIME_FORMAT, time.gmtime())
    probes, findings = target.collect(request)
    _read_frontmatter(findings)
    skills_dirs = [home_as_tilde(each) for each in request.skills_dirs]
    asked = {"skip": request.skipped, "skillsDirs": skills_dirs, "skillText": request.skill_text}
    snapshot = seal(
        captured_at,
        {"version": __version__},
        target.description,
        [each for each in probes if not each.id.startswith(_ANSWERING)],
        [each for each in findings if not each.id.startswith(_ANSWERING)],
        label=label,
        options={key: value for key, value in asked.items() if value},
    )
    snapshot.answers.update(_answers(options.questions, Collection(probes, findings)))
    if target.run and options.active_safe and (commands := request.asks("command").values()):
        note("Active check: Runs each of the policy's commands in a new container with no network.")
        snapshot.answers.update({each: target.run(each) for each in commands})
    return snapshot


def _read_frontmatter(findings: list[Finding]) -> None:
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


def _answers(questions: Sequence[Question], found: Collection) -> Iterator[tuple[Question, Finding]]:
    """Where a probe did not get as far as a question, its own finding says why."""
    by_id = {each.id: each for each in found.findings if each.id.startswith(_ANSWERING)}
    for number, question in enumerate(questions):
        for probe in (each for each in registry.PROBES if question.about in each.answers):
            answer = by_id.get(f"{probe.covers[0]}{number}") or by_id.get(probe.id)
            if answer:
                yield question, answer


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
        packages=options.packages,
        files=sorted({*map(_glob, options.file)}),
        questions=options.questions,
        skills_dirs=[_local_folder(each) if on_this_machine else each for each in options.skills_dir],
        skill_text=options.skill_text,
        agent_report=agent_report,
    )


def _glob(pattern: str) -> str:
    try:
        return globs.spelled(pattern)
    except ValueError as error:
        raise InputError(f"--file {shown(pattern)} {error}.") from None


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
        if probe.safety == "active-safe" and not probe.held_back(request) and probe.is_asked(request):
            note(
                f"Active check {probe.id}: {probe.reads.replace('--https-target', origin(request.https_target))}."
            )
