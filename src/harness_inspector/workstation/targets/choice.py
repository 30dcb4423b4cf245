"""Turns the target options into a target. Only the code for the chosen one is loaded."""

from functools import partial
from typing import Annotated

from harness_inspector.capture.target import Target
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError

_where = partial(Option, heading="Where to look (default: here)")


# fmt: off
def choose_target(
    python: Annotated[str | None, _where("--python EXE", "Another interpreter, on this machine or inside --image or --root.")] = None,
    via: Annotated[str | None, _where("--via COMMAND", "A command that ends in a Python, such as 'docker exec -i NAME python3'.")] = None,
    image: Annotated[str | None, _where("--image NAME", "A container image that the engine has.")] = None,
    engine: Annotated[str | None, _where("--engine COMMAND", "The engine for --image. Default: docker, else podman.")] = None,
    root: Annotated[str | None, _where("--root PATH", "A root folder, its tarball, or an image archive. Nothing is run. - is standard input.")] = None,
    platform: Annotated[str | None, _where("--platform OS/ARCH", "Which platform of the archive in --root, such as linux/arm64.")] = None,
    tag: Annotated[str | None, _where("--tag NAME", "Which image of the archive in --root, such as agent:1.2.")] = None,
    timeout: Annotated[float, _where("--timeout SECONDS", "How long to wait for a target.")] = 300,
) -> Target | None:
    # fmt: on
    if sum(each is not None for each in (via, image, root)) > 1 or None not in (python, via):
        raise InputError(
            "Give only one of --python, --via, --image and --root, or --python with --image or --root."
        )
    if engine is not None and image is None:
        raise InputError("--engine goes with --image.")
    selectors = {name: value for name, value in (("platform", platform), ("tag", tag)) if value is not None}
    if selectors and root is None:
        raise InputError("--platform and --tag go with --root.")
    if not 0 < timeout < 1e6:
        raise InputError("--timeout is a number of seconds, above 0 and below a million.")
    if python is not None and image is None and root is None:
        from harness_inspector.workstation.targets.interpreter import python_target

        return python_target(python, timeout)
    if via is not None:
        from harness_inspector.workstation.targets.interpreter import via_target

        return via_target(via, timeout)
    if image is not None:
        from harness_inspector.workstation.targets.image import image_target

        return image_target(image, engine, timeout, python)
    if root is not None:
        from harness_inspector.workstation.targets.root import root_target

        return root_target(root, python, selectors)
    return None
