"""Turns the target options into a target. Only the code for the chosen one is loaded."""

from __future__ import annotations

from harness_inspector.capture.taking import Target
from harness_inspector.errors import InputError

DEFAULT_SECONDS = 300


def choose_target(
    *,
    python: str | None = None,
    via: str | None = None,
    image: str | None = None,
    root: str | None = None,
    engine: str | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Target | None:
    if sum(each is not None for each in (via, image, root)) > 1 or None not in (python, via):
        raise InputError(
            "Give only one of --python, --via, --image and --root, or --python with --image or --root."
        )
    if engine is not None and image is None:
        raise InputError("--engine goes with --image.")
    if not 0 < seconds < 1e6:
        raise InputError("--timeout is a number of seconds, above 0 and below a million.")
    if python is not None and image is None and root is None:
        from harness_inspector.workstation.targets.interpreter import python_target

        return python_target(python, seconds)
    if via is not None:
        from harness_inspector.workstation.targets.interpreter import via_target

        return via_target(via, seconds)
    if image is not None:
        from harness_inspector.workstation.targets.image import image_target

        return image_target(image, engine, seconds, python)
    if root is not None:
        from harness_inspector.workstation.targets.root import root_target

        return root_target(root, python)
    return None
