"""Finds the one image in a `docker save` archive or an OCI layout, and applies its configuration."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness_inspector.workstation.targets.archive.sources import Corrupt
from harness_probes.hosts.directory import FileTreeHost
from harness_probes.hosts.passive import Host

_MOST_MANIFESTS = 1000


class Image(NamedTuple):
    name: str
    config: str  # paths in the archive
    layers: list[str]


def find_image(files: Host) -> Image | None:
    """None if these are the files of a root, and not of an image."""
    try:
        images = _docker_images(files) or (list(_oci_images(files)) if files.exists("/oci-layout") else None)
    except (LookupError, TypeError, AttributeError):
        raise Corrupt("its manifest is malformed") from None
    if images is None:
        return None
    distinct = {image.config: image for image in images}
    if len(distinct) != 1:
        names = ", ".join(image.name for image in distinct.values())
        raise Corrupt(f"it holds {len(distinct)} images ({names:.300}). Save one image, for one platform")
    return images[0]


def read_json(files: Host, path: str) -> Any:
    try:
        return json.loads(files.read(path) or b"")
    except (ValueError, RecursionError):
        raise Corrupt(f"its {path} is missing or is not JSON") from None


def configure(host: FileTreeHost, config: Any) -> None:
    try:
        host.configure(config)
    except (TypeError, AttributeError):
        raise Corrupt("its configuration is malformed") from None


def _docker_images(files: Host) -> list[Image]:
    # A root can have a manifest.json of its own.
    if b'"Layers"' not in ((files.is_file("/manifest.json") and files.read("/manifest.json")) or b""):
        return []
    return [
        Image(
            " ".join(each.get("RepoTags") or ["untagged"]),
            "/" + each["Config"],
            ["/" + path for path in each["Layers"]],
        )
        for each in read_json(files, "/manifest.json")
    ]


def _oci_images(files: Host) -> Iterator[Image]:
    pending = read_json(files, "/index.json")["manifests"]
    for _ in range(_MOST_MANIFESTS):
        if not pending:
            return
        entry = pending.pop(0)
        platform = entry.get("platform", {})
        # An index also lists attestations, and platforms that were never pulled.
        if platform.get("os") == "unknown" or not files.exists(_blob(entry)):
            continue
        manifest = read_json(files, _blob(entry))
        pending += manifest.get("manifests", ())
        if "layers" in manifest and not _is_artifact(manifest):
            name = platform.get("architecture") or entry.get("annotations", {}).get(
                "org.opencontainers.image.ref.name"
            )
            yield Image(
                str(name or "untagged"),
                _blob(manifest["config"]),
                [_blob(each) for each in manifest["layers"]],
            )
    raise Corrupt(f"it has more than the limit of {_MOST_MANIFESTS} manifests")


def _is_artifact(manifest: dict[str, Any]) -> bool:
    """A signature or a bill of materials is stored as a manifest too."""
    kinds = [each.get("mediaType", "tar") for each in manifest["layers"]]
    is_image = re.search(r"image\.(config\.)?v1\+json|^$", manifest["config"].get("mediaType", ""))
    return not is_image or not all("tar" in each for each in kinds)


def _blob(descriptor: dict[str, Any]) -> str:
    return f"/blobs/{descriptor['digest'].replace(':', '/')}"
