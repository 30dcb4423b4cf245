"""Turns the target options into a target. Only the code for the chosen one is loaded."""

from functools import partial
from typing import Annotated

from harness_inspector.capture.target import Target
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError

_where = partial(Option, heading="Where to look (default: here)")


# fmt: off
def choose_target(
    python: Annotated[str | None, _where("--python EXE", "Inspect this Python, on this machine or inside --image or --root.")] = None,
    via: Annotated[str | None, _where("--via COMMAND", "Inspect the Python that this command starts, such as 'docker exec -i NAME python3'.")] = None,
    image: Annotated[str | None, _where("--image NAME", "Inspect this container image, which docker or podman must already have.")] = None,
    engine: Annotated[str | None, _where("--engine COMMAND", "The container engine that --image uses. By default it is docker, or else podman.")] = None,
    root: Annotated[str | None, _where("--root PATH", "Inspect an image archive, or a root file system as a folder or tarball, with nothing run. Give - for standard input.")] = None,
    platform: Annotated[str | None, _where("--platform OS/ARCH", "The platform to read, such as linux/arm64, if the archive in --root has several.")] = None,
    tag: Annotated[str | None, _where("--tag NAME", "The image to read, such as agent:1.2, if the archive in --root has several.")] = None,
    timeout: Annotated[float, _where("--timeout SECONDS", "How many seconds to wait for the target to answer.")] = 300,
) -> Target | None:
    # fmt: on
    if sum(each is not None for each in (via, image, root)) > 1 or None not in (python, via):
        raise InputError(
            "Give only one of --python, --via, --image and --root, or --python with --image or --root."
        )
    if engine is not None and image is None:
        raise InputError("--engine needs --image.")
    selectors = {name: value for name, value in (("platform", platform), ("tag", tag)) if value is not None}
    if selectors and root is None:
        raise InputError("--platform and --tag need --root.")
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
