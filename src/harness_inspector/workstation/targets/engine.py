"""A container engine's command line. No container that it makes outlives the run."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness_inspector.errors import InputError
from harness_inspector.notices import note
from harness_inspector.workstation.targets import child

_SECONDS_TO_REMOVE = 60
_PROXY_VARIABLES = [
    spelled(f"{kind}_proxy")
    for kind in ("http", "https", "ftp", "no", "all")
    for spelled in (str.lower, str.upper)
]


class Engine:
    def __init__(self, command: str | None, seconds: float) -> None:
        found = next(filter(shutil.which, ("docker", "podman")), None)
        if command is None and found is None:
            raise InputError(
                "Neither docker nor podman is on PATH. Name one with --engine, or give a saved archive to --root."
            )
        self._words = child.split("--engine", command) if command is not None else [str(found)]
        self.seconds = seconds

    def call(self, image: str, *arguments: str) -> bytes:
        ended = child.run([*self._words, *arguments], self.seconds)
        if ended.exit_code:
            hint = (
                " Pull or build the image first, and check that the engine runs."
                if arguments[0] == "image"
                else ""
            )
            raise InputError(f"{self._words[0]} failed on {image}: {ended.complaint.rstrip('.')}.{hint}")
        return ended.stdout

    @contextmanager
    def running(
        self,
        image: str,
        program: str | None,
        options: Sequence[str],
        declared: Sequence[str],
        *,
        network: bool,
    ) -> Iterator[tuple[list[str], dict[str, str]]]:
        """The command that starts the program in a new container, and the environment to run it in.

        With no program, the image's entrypoint is started. `declared` is the image's own environment, as NAME=VALUE.
        """
        env = dict(os.environ)
        if not network:
            # Proxies would pass for the image's own. podman copies them from its environment, and Docker from
            # its config.json, unless the command line names the variable.
            env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
            own = dict(each.partition("=")[::2] for each in declared)
            unset = [
                f"--env={name}=" if name in own else f"--env={name}"
                for name in _PROXY_VARIABLES
                if not own.get(name)
            ]
            options = [*unset, *options, "--network", "none"]
        with self._container() as container:
            always = [
                "--name",
                container,
                "--interactive",
                "--pull",
                "never",
                "--no-healthcheck",
                "--stop-signal",
                "SIGKILL",
            ]
            entrypoint = [] if program is None else ["--entrypoint", program]
            # --rm covers the one case that our own clean-up cannot: this process being killed.
            yield [*self._words, "run", "--rm", *always, *options, *entrypoint, image], env

    @contextmanager
    def _container(self) -> Iterator[str]:
        name = f"harness-inspector-{os.urandom(6).hex()}"
        try:
            yield name
        finally:
            # In a session of its own, so that a second Ctrl-C does not stop it.
            quiet = subprocess.DEVNULL
            command = [*self._words, "rm", "--force", "--volumes", name]
            try:
                subprocess.Popen(
                    command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
                ).wait(_SECONDS_TO_REMOVE)
            except subprocess.TimeoutExpired:
                note(f"Warning: the container {name} is still being removed.")
