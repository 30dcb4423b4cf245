"""Picks one of an archive's images by `--tag` and `--platform`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from harness_inspector.workstation.targets.archive.image import Image
from harness_inspector.workstation.targets.archive.sources import Corrupt

_ARCHITECTURES = {"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "i386": "386"}
_USUAL_VARIANTS = {"amd64": "v1", "arm64": "v8", "arm": "v7"}
_OWN_REGISTRY = re.compile(r"^((index\.)?docker\.io/)?(library/)?")
_SHORT_ID = 12
_MOST_CHOICES = 8


def select(images: list[Image], selectors: Mapping[str, str]) -> Image:
    if not images:
        raise Corrupt("it holds no image. An attestation, or a platform that was not pulled, is none")
    matching = images
    if "tag" in selectors:
        matching = _with_tag(matching, selectors["tag"])
    if "platform" in selectors:
        matching = _for_platform(matching, selectors["platform"])
    if not matching:
        asked = " ".join(f"--{name} {value:.100}" for name, value in selectors.items())
        raise Corrupt(f"no image in it matches {asked}. It holds {_choices(images)}")
    if len(matching) > 1:
        raise Corrupt(
            f"it holds {len(matching)} images: {_choices(matching)}. Choose with {_options(matching)}"
        )
    return matching[0]


def _closest(images: list[Image], *tests: Callable[[Image], bool]) -> list[Image]:
    """Those that pass the first test that any passes."""
    return next(filter(None, (list(filter(test, images)) for test in tests)), [])


def _with_tag(images: list[Image], asked: str) -> list[Image]:
    name, digits = _familiar(asked), asked.removeprefix("sha256:")
    return _closest(
        images,
        lambda image: any(tag == asked or _familiar(tag) == name for tag in image.tags),
        lambda image: f"localhost/{_with_version(asked)}" in image.tags,  # podman's name for what it built
        lambda image: any(tag.endswith(f":{asked}") and "/" not in asked for tag in image.tags),
        lambda image: len(digits) >= _SHORT_ID and image.id.startswith(f"sha256:{digits}"),
    )


def _familiar(name: str) -> str:
    """As Docker shows it: without its own registry and that registry's default folder."""
    return _with_version(_OWN_REGISTRY.sub("", name))


def _with_version(name: str) -> str:
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _for_platform(images: list[Image], asked: str) -> list[Image]:
    system, _, rest = (asked if "/" in asked else f"linux/{asked}").lower().partition("/")
    architecture, _, variant = rest.partition("/")
    wanted = _normal(system, architecture, variant)
    return _closest(
        images,
        lambda image: _platform(image) == wanted,
        lambda image: not variant and _platform(image)[:2] == wanted[:2],
    )


def _platform(image: Image) -> tuple[str, str, str]:
    return _normal(image.system, image.architecture, image.variant)


def _normal(system: str, architecture: str, variant: str) -> tuple[str, str, str]:
    architecture = _ARCHITECTURES.get(architecture, architecture)
    return system, architecture, (variant or _USUAL_VARIANTS.get(architecture, "")).removeprefix("v")


def _options(images: list[Image]) -> str:
    platforms = {_platform(each) for each in images}
    if len(platforms) == len(images):
        return "--platform"
    return "--tag" if len(platforms) == 1 else "--tag and --platform"


def _choices(images: list[Image]) -> str:
    more = f", and {len(images) - _MOST_CHOICES} more" if len(images) > _MOST_CHOICES else ""
    return ", ".join(map(_label, images[:_MOST_CHOICES])) + more


def _label(image: Image) -> str:
    tags = list(dict.fromkeys(_OWN_REGISTRY.sub("", each) for each in image.tags))
    name = " or ".join(tags[:3]) or image.id.removeprefix("sha256:")[:_SHORT_ID]
    platform = "/".join(filter(None, (image.system, image.architecture, image.variant)))
    return f"{name:.200} ({platform:.40})" if platform else f"{name:.200}"
