"""`--image`: the probes run in a container of the image, or its files are read if it has no Python."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from harness_inspector.commands.console import note
from harness_inspector.commands.looking import Target
from harness_inspector.errors import InputError
from harness_inspector.files.reading import parse_json
from harness_inspector.targets import child
from harness_inspector.targets.interpreter import NoAnswer, ask
from harness_inspector.targets.root import read_root
from harness_probes.request import Request
from harness_probes.runner import Collection

_SECONDS_TO_REMOVE = 60


def image_target(name: str, engine: str | None, seconds: float) -> Target:
    if not name or name.startswith("-"):
        raise InputError(f"--image {name!r} is no image name.")
    found = next(filter(shutil.which, ("docker", "podman")), None)
    if engine is None and found is None:
        raise InputError(
            "Neither docker nor podman is on PATH. Name one with --engine, or give a saved archive to --root."
        )
    command = child.split("--engine", engine) if engine is not None else [str(found)]
    return Target({"kind": "image", "name": name}, _Image(name, command, seconds).collect)


class _Image:
    def __init__(self, name: str, engine: list[str], seconds: float) -> None:
        self._name, self._engine, self._seconds = name, engine, seconds

    def collect(self, request: Request) -> Collection:
        # This also tells a missing image from one with no Python. Nothing is ever pulled.
        described = self._call("image", "inspect", "--format", "{{json .Config}}", self._name)
        config = parse_json(described, "The image's configuration") or {}
        complaints = []
        for python in ("python3", "python"):
            try:
                return self._run_probes(python, request)
            except NoAnswer as error:
                complaints.append(error)
        note(f"No Python ran in {self._name}, so its files are read instead. ({complaints[0]})")
        with (
            tempfile.TemporaryDirectory(prefix="harness-inspector-") as folder,
            self._container() as container,
        ):
            tarball = os.path.join(folder, "root.tar")
            self._call("create", "--name", container, "--entrypoint", "/never-run", self._name)
            self._call("export", "--output", tarball, container)
            return read_root(tarball, request, config)

    def _run_probes(self, python: str, request: Request) -> Collection:
        # podman copies the proxy variables into a container, where they would pass for the image's own.
        env = {
            name: value
            for name, value in os.environ.items()
            if request.active_safe or not name.lower().endswith("_proxy")
        }
        with self._container() as container:
            options = [
                "--name",
                container,
                "--interactive",
                "--pull",
                "never",
                "--no-healthcheck",
                "--stop-signal",
                "SIGKILL",
            ]
            options += [] if request.active_safe else ["--network", "none"]
            # --rm covers the one case that our own clean-up cannot: this process being killed.
            command = [*self._engine, "run", "--rm", *options, "--entrypoint", python, self._name, "-B", "-"]
            return ask(command, request, self._seconds, env)

    def _call(self, *arguments: str) -> bytes:
        ended = child.run([*self._engine, *arguments], self._seconds)
        if ended.exit_code:
            hint = " Pull or build the image first, and check that the engine runs." * (
                arguments[0] == "image"
            )
            raise InputError(
                f"{self._engine[0]} failed on {self._name}: {ended.complaint.rstrip('.')}.{hint}"
            )
        return ended.stdout

    @contextmanager
    def _container(self) -> Iterator[str]:
        name = f"harness-inspector-{os.urandom(6).hex()}"
        try:
            yield name
        finally:
            # In a session of its own, so that a second Ctrl-C does not stop it.
            quiet = subprocess.DEVNULL
            command = [*self._engine, "rm", "--force", "--volumes", name]
            try:
                subprocess.Popen(
                    command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
                ).wait(_SECONDS_TO_REMOVE)
            except subprocess.TimeoutExpired:
                note(f"Warning: the container {name} is still being removed.")
