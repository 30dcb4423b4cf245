"""Builds tar, zip and image archives in memory."""

import gzip
import hashlib
import io
import json
import tarfile
import zipfile

from tests.support.files import Program, Symlink


class HardLink(str):
    pass


def tar(files, format=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in files.items():
            entry, data = tarfile.TarInfo(name), b""
            if name.endswith("/"):
                entry.type = tarfile.DIRTYPE
            elif isinstance(content, (Symlink, HardLink)):
                entry.type = tarfile.SYMTYPE if isinstance(content, Symlink) else tarfile.LNKTYPE
                entry.linkname = content
            else:
                data = content if isinstance(content, bytes) else content.encode()
                entry.size, entry.mode = len(data), 0o755 if isinstance(content, Program) else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def zipped(files, **options):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docker_archive(*layers, copies=1, **config):
    files = {
        f"{n}/layer.tar": layer if isinstance(layer, bytes) else tar(layer) for n, layer in enumerate(layers)
    }
    manifest = [
        {"Config": f"c{n}.json", "RepoTags": [f"image{n}"], "Layers": list(files)} for n in range(copies)
    ]
    configs = {f"c{n}.json": json.dumps({"config": config, "created": str(n)}) for n in range(copies)}
    return tar({**files, **configs, "manifest.json": json.dumps(manifest)})


def oci_archive(*layers, **config):
    """With a nested index that also lists an attestation, a bill of materials and a platform that was not pulled."""
    files = {"oci-layout": "{}"}

    def blob(content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        files[f"blobs/sha256/{hashlib.sha256(data).hexdigest()}"] = data
        return {"digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}

    image = blob(
        {"config": blob({"config": config}), "layers": [blob(gzip.compress(tar(each))) for each in layers]}
    )
    attestation = {**blob({"config": blob({}), "layers": []}), "platform": {"os": "unknown"}}
    empty = {**blob({}), "mediaType": "application/vnd.oci.empty.v1+json"}
    referrer = blob(
        {
            "config": empty,
            "layers": [{**blob(b"{ }"), "mediaType": "application/spdx+json"}],
            "subject": image,
        }
    )
    index = blob({"manifests": [{"digest": "sha256:00"}, attestation, referrer, image]})
    return tar({**files, "index.json": json.dumps({"manifests": [index]})})
