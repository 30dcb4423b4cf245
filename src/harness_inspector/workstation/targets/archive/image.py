"""Lists the images in a `docker save` archive or an OCI layout."""

from __future__ import annotations

import hashlib
import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness_inspector.workstation.targets.archive.sources import Corrupt
from harness_probes.hosts.directory import FileTreeHost
from harness_probes.hosts.passive import Host

_MOST_MANIFESTS = 1000
# containerd and Docker put the whole name in the first, and only what follows the colon in the second.
_NAME_ANNOTATIONS = ("io.containerd.image.name", "org.opencontainers.image.ref.name")


class Image(NamedTuple):
    id: str
    tags: list[str]
    system: str
    architecture: str
    variant: str
    config: Any
    layers: list[str]  # paths in the archive


class _Listed(NamedTuple):
    config: str
    layers: list[str]
    tags: list[str]
    platform: dict[str, Any]


def find_images(files: Host) -> list[Image] | None:
    """None if these are the files of a root. An image that is listed several times is given once."""
    try:
        listed = _in_docker_manifest(files)
        # From Docker 25 on an archive has both lists, and only the index has every platform.
        if files.exists("/oci-layout") and (not listed or files.exists("/index.json")):
            listed += _in_oci_index(files)
        elif not listed:
            return None
        if len(listed) > _MOST_MANIFESTS:
            raise Corrupt(f"it has more than the limit of {_MOST_MANIFESTS} manifests")
        images: dict[str, Image] = {}
        for image in (_image(files, each) for each in listed):
            first = images.get(image.id, image)
            tags = list(dict.fromkeys(first.tags + image.tags))
            images[image.id] = first._replace(tags=tags, variant=first.variant or image.variant)
    except (LookupError, TypeError, AttributeError):
        raise Corrupt("its manifest is malformed") from None
    return [each for each in images.values() if each.system != "unknown"]


def configure(host: FileTreeHost, config: Any) -> None:
    try:
        host.configure(config)
    except (TypeError, AttributeError):
        raise Corrupt("its configuration is malformed") from None


def _image(files: Host, listed: _Listed) -> Image:
    data = files.read(listed.config) or b""
    described = _parsed(data, listed.config)
    if not isinstance(described, dict):
        raise Corrupt("its configuration is malformed")
    system, architecture, variant = (
        str(described.get(key) or listed.platform.get(key) or "") for key in ("os", "architecture", "variant")
    )
    id = f"sha256:{hashlib.sha256(data).hexdigest()}"
    return Image(id, listed.tags, system, architecture, variant, described.get("config") or {}, listed.layers)


def _read_json(files: Host, path: str) -> Any:
    return _parsed(files.read(path) or b"", path)


def _parsed(data: bytes, path: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise Corrupt(f"its {path} is missing or is not JSON") from None


def _in_docker_manifest(files: Host) -> list[_Listed]:
    # A root can have a manifest.json of its own.
    if b'"Layers"' not in ((files.is_file("/manifest.json") and files.read("/manifest.json")) or b""):
        return []
    return [
        _Listed(
            "/" + each["Config"],
            ["/" + path for path in each["Layers"] or ()],
            [str(tag) for tag in each.get("RepoTags") or ()],
            {},
        )
        for each in _read_json(files, "/manifest.json")
    ]


def _in_oci_index(files: Host) -> Iterator[_Listed]:
    pending: deque[tuple[Any, list[str]]] = deque(
        (each, []) for each in _read_json(files, "/index.json")["manifests"] or ()
    )
    for _ in range(_MOST_MANIFESTS):
        if not pending:
            return
        entry, tags = pending.popleft()
        platform, annotations = entry.get("platform") or {}, entry.get("annotations") or {}
        is_attestation = platform.get("os") == "unknown" or "vnd.docker.reference.type" in annotations
        # An index also lists platforms that were never pulled. Of some, containerd has the manifest alone.
        if is_attestation or not files.exists(_blob(entry)):
            continue
        tags = tags or [str(annotations[key]) for key in _NAME_ANNOTATIONS if annotations.get(key)][:1]
        manifest = _read_json(files, _blob(entry))
        pending += ((each, tags) for each in manifest.get("manifests") or ())
        if "layers" in manifest and _is_image(manifest) and files.exists(_blob(manifest["config"])):
            yield _Listed(
                _blob(manifest["config"]), [_blob(each) for each in manifest["layers"] or ()], tags, platform
            )
    raise Corrupt(f"it has more than the limit of {_MOST_MANIFESTS} manifests")


def _is_image(manifest: dict[str, Any]) -> bool:
    """A signature or a bill of materials is stored as a manifest too."""
    kinds = [each.get("mediaType", "tar") for each in manifest["layers"] or ()]
    has_config = re.search(r"image\.(config\.)?v1\+json|^$", manifest["config"].get("mediaType", ""))
    is_artifact = manifest.get("artifactType") not in (None, "", manifest["config"].get("mediaType"))
    return bool(has_config) and not is_artifact and all("tar" in each for each in kinds)


def _blob(descriptor: dict[str, Any]) -> str:
    return f"/blobs/{descriptor['digest'].replace(':', '/')}"
