"""A target is whatever can run the probes and give back what they said."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from harness_probes.hosts.live import LiveHost
from harness_probes.model import Finding
from harness_probes.request import Question, Request
from harness_probes.runner import Collection, collect

ON_THIS_MACHINE = ("local", "python")


class Target(NamedTuple):
    description: dict[str, str]
    collect: Callable[[Request], Collection]
    run: Callable[[Question], Finding] | None = None  # only an engine can run a policy's commands


def local_target(description: dict[str, str], python_on_disk: str | None = None) -> Target:
    return Target(
        description, lambda request: collect(LiveHost(request._replace(python_on_disk=python_on_disk)))
    )


def home_as_tilde(path: str) -> str:
    host = LiveHost(Request())
    return host.tilde(host.slashed(path))
