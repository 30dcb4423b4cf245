"""`--image`: reads the image's files, and then runs the probes in the Python that the image would run."""

from __future__ import annotations

import json
import os
import re
import tempfile
from typing import Any

from harness_inspector.capture.target import Target
from harness_inspector.errors import InputError, shown
from harness_inspector.files.reading import parse_json
from harness_inspector.notices import note, working
from harness_inspector.workstation.targets import child
from harness_inspector.workstation.targets.engine import Engine
from harness_inspector.workstation.targets.interpreter import NoAnswer, ask
from harness_inspector.workstation.targets.root import (
    check_system,
    described,
    read_root,
    require_named_python,
)
from harness_probes import families
from harness_probes.details import Details
from harness_probes.encoding import decode
from harness_probes.model import Finding, ProbeRecord, family, observed, unverified
from harness_probes.python.details import InterpreterDetails
from harness_probes.python.installation import Choice
from harness_probes.registry import PROBES, left_out
from harness_probes.request import Question, Request
from harness_probes.runner import Collection

# Root's power to read any file, and no other. -I and -S keep the image's start-up code from running.
_TO_READ_FILES = ["--user", "0:0", "--cap-drop", "ALL", "--cap-add", "DAC_OVERRIDE", "--workdir", "/"]
_INSPECTED = "{{.Os}}/{{.Architecture}} {{.Id}} {{json .Config}}"
_ENGINE_FAILED = (125, 126, 127)


def image_target(name: str, engine: str | None, seconds: float, python: str | None) -> Target:
    if not re.fullmatch(r"[\w\[][\w.:/\[\]-]*(?:@\w+:[0-9a-f]+)?", name):
        raise InputError(f"--image {shown(name)!r} is not the name of an image.")
    image = _Image(name, Engine(engine, seconds), python)
    return Target(image.description, image.collect, image.try_command)


class _Image:
    def __init__(self, name: str, engine: Engine, python: str | None) -> None:
        self._name, self._engine, self._python = name, engine, python
        self.description = described("image", name, python)
        self._has_run = False
        self._platform = ""
        self._config: dict[str, Any] = {}

    def collect(self, request: Request) -> Collection:
        # This also tells a missing image from one with no Python. Nothing is ever pulled.
        printed = self._engine.call(self._name, "image", "inspect", "--format", _INSPECTED, self._name)
        platform, _, rest = printed.partition(b" ")
        self._platform = decode(platform).strip()
        id, _, settings = rest.partition(b" ")
        self.description["id"] = f"sha256:{decode(id).removeprefix('sha256:')}"
        check_system(self._name, self._platform.partition("/")[0])
        self._config = parse_json(settings, "The image's configuration") or {}
        # Which Python to start is told by this probe, so it runs even where it was left out.
        skipped = [each for each in request.skipped if each != _INTERPRETER]
        passive = request._replace(skipped=skipped, python_on_disk=self._python, active_safe=False)
        files = self._read_files(passive)
        require_named_python(files, self._python)
        runtime = next(each for each in files.findings if each.id == families.PYTHON)
        python = runtime.read(InterpreterDetails)
        if runtime.value is False or not python.launch:
            return _without_a_process(files, request)
        try:
            asked = _as_the_command_would(request, files, None if self._python else self._config)
            return _merged(self._run_probes(python, asked), files, bool(python.user))
        except NoAnswer as error:
            note(f"The probes did not run in {self._name}, so only its files were read. ({error})")
            return _without_a_process(self._with_failure(files, error), request)

    def try_command(self, question: Question) -> Finding:
        from harness_inspector.workstation.targets.trial import try_command

        return try_command(self._engine, self._name, self._config.get("Env") or (), question)

    def _read_files(self, request: Request) -> Collection:
        """Any Python in the image can do it. With none that starts, its archive is read."""
        for python in ("python3", "python"):
            try:
                with working("Reading the image's files"):
                    found = self._ask(
                        [python, "-I", "-S"], _TO_READ_FILES, request._replace(image=self._config)
                    )
            except NoAnswer:
                continue
            self._has_run = True
            return self._with_own_files(found, request)
        return self._read_archive(request)

    def _with_own_files(self, found: Collection, request: Request) -> Collection:
        """File rules are about the image. Where a container could not show that, its archive does."""
        again = [each.id for each in found.probes if each.id in _OF_FILES and each.outcome == "failed"]
        if not again:
            return found
        saved = self._read_archive(request._replace(skipped=left_out(again, ())))
        fresh = {each.id: each for each in saved.probes if each.id in again}
        sources = [(fresh[each.id], saved) if each.id in fresh else (each, found) for each in found.probes]
        return Collection(
            [record for record, _ in sources],
            [each for record, source in sources for each in _findings_of(record, source)],
        )

    def _read_archive(self, request: Request) -> Collection:
        with tempfile.TemporaryDirectory(prefix="harness-inspector-") as folder:
            archive = os.path.join(folder, "image.tar")
            with working("Saving the image"):
                # By its id, since a name with no tag would save every tag.
                self._engine.call(self._name, "save", "--output", archive, self.description["id"])
            return read_root(archive, request, {"platform": self._platform})

    def _run_probes(self, python: InterpreterDetails, request: Request) -> Collection:
        executable, *added = python.launch
        choice = Choice(executable, python.chosenBy, added, python.since, python.doubt)
        choice = choice._replace(script_folder=python.scriptFolder, switches=python.switches)
        request = request._replace(choice=choice, skipped=[*request.skipped, *_FROM_FILES])
        with working("Running the probes in the image"):
            try:
                return self._ask([executable, *python.switches], [], request)
            except NoAnswer as error:
                raise (self._heard_again(executable) if error.was_silent else None) or error from None

    def _heard_again(self, python: str) -> NoAnswer | None:
        """An engine may drop what a container says if that ends before it has read its input. So it gets none."""
        declared = self._config.get("Env") or ()
        with self._engine.running(self._name, python, [], declared, network=False) as (command, env):
            ended = child.run([*command, "-B", "-"], self._engine.seconds, env=env)
        return NoAnswer(command[0], ended) if ended.exit_code else None

    def _ask(self, python: list[str], options: list[str], request: Request) -> Collection:
        declared = self._config.get("Env") or ()
        network = request.active_safe and _NETWORK not in request.skipped
        with self._engine.running(self._name, python[0], options, declared, network=network) as (
            command,
            env,
        ):
            return ask([*command, *python[1:], "-B", "-"], request, self._engine.seconds, env)

    def _with_failure(self, files: Collection, error: NoAnswer) -> Collection:
        if error.is_too_old:
            return files
        said_so = any(each.id == families.PYTHON_STARTS and each.value is False for each in files.findings)
        cause = f"It ended with exit code {error.exit_code}: {error.complaint}"
        # The engine may be unable to run anything, or anything for this processor.
        may_be_the_engine = (
            error.exit_code in _ENGINE_FAILED or "exec format error" in error.complaint.lower()
        )
        if may_be_the_engine and not (said_so or self._has_run):
            starts = unverified(families.PYTHON_STARTS, f"The engine could not run it. {cause}")
        else:
            starts = observed(families.PYTHON_STARTS, False, details=Details(cause=cause))
        return files._replace(findings=[starts if each.id == starts.id else each for each in files.findings])


_INTERPRETER = next(probe.id for probe in PROBES if families.PYTHON in probe.covers)
_NETWORK = next(probe.id for probe in PROBES if families.HTTPS in probe.covers)
_OF_FILES = [probe.id for probe in PROBES if {families.FILE, families.FILE_ANSWER} & {*probe.covers}]
# The image's user may be unable to see what these look for.
_FROM_FILES = [probe.id for probe in PROBES if probe.sees_more_from_outside]


def _as_the_command_would(request: Request, files: Collection, config: dict[str, Any] | None) -> Request:
    """A program is asked where the image's command would find it, and it or an import gets the variables that it exports."""
    folders = {
        each.id: each.read(Details).folder for each in files.findings if family(each.id) == families.PROGRAM
    }

    def placed(question: Question) -> Question:
        if question.about == "program":
            folder = folders.get(families.PROGRAM + question.name) or ""
            return question._replace(test=json.dumps([folder, settings]))
        return question._replace(test=settings) if question.about == "import" else question

    settings = json.dumps(config) if config else ""
    return request._replace(questions=[placed(Question(*each)) for each in request.questions])


def _merged(running: Collection, files: Collection, switches_user: bool) -> Collection:
    """Each probe's answer comes from the process, unless the files give a fuller one."""
    records, findings = [], []
    by_id = {each.id: each for each in running.probes}
    for read in files.probes:
        live = by_id.get(read.id, read)
        is_fuller = live.id in _FROM_FILES or (
            live.outcome in ("partial", "failed") and read.outcome == "complete"
        )
        # The process ran as the image's user, and not as the one that its command switches to.
        is_fuller |= switches_user and live.id.startswith("python.") and live.safety == "passive"
        record, source = (read, files) if is_fuller else (live, running)
        records.append(record)
        findings += _findings_of(record, source)
    return Collection(records, findings)


def _findings_of(probe: ProbeRecord, collection: Collection) -> list[Finding]:
    covers = {probe.id, *probe.covers}
    return [each for each in collection.findings if each.id in covers or family(each.id) in covers]


def _without_a_process(files: Collection, request: Request) -> Collection:
    """The files were read passively, which is not why the active checks have no answer."""
    held = [each for each in files.probes if each.safety == "active-safe" and request.active_safe]
    for probe in held:
        probe.reason = "No Python ran in the image, so nothing could be tried there."
        for finding in _findings_of(probe, files):
            finding.reason = probe.reason
    return files
