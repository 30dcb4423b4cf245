"""Builds file trees, and runs probes over them."""

from pathlib import Path

from harness_inspector.snapshot.fingerprint import seal
from harness_probes import registry
from harness_probes.hosts.directory import DirectoryHost
from harness_probes.hosts.process import Process
from harness_probes.request import Request
from harness_probes.runner import collect


class Symlink(str):
    pass


class Program(bytes):
    pass


def write_tree(root, files):
    """A name that ends in a slash is a folder."""
    for name, content in files.items():
        path = Path(root) / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir(exist_ok=True)
        elif isinstance(content, Symlink):
            path.symlink_to(content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o755 if isinstance(content, Program) else 0o644)
    return Path(root)


def distribution(name, version, *headers, modules=None, folder=""):
    """The files of an installed wheel."""
    stem = name.replace("-", "_")
    info = f"{stem}-{version}.dist-info"
    modules = [f"{stem}/__init__.py"] if modules is None else modules
    metadata = "\n".join(["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers])
    files = {
        f"{info}/METADATA": metadata + "\n\nName: not-a-header\n",
        f"{info}/RECORD": "".join(f"{path},,\n" for path in [*modules, f"{info}/METADATA"]),
        f"{info}/INSTALLER": "pip\n",
        **dict.fromkeys(modules, ""),
    }
    return {f"{folder}/{path}": content for path, content in files.items()}


def make_host(root, *, env=None, live=False, user=None, search_path=(), **request):
    """A host over a folder. A live one also has this process's view of itself, as if it ran there."""
    host = DirectoryHost(Request(**request), str(root))
    host.declared_env, host.user = env, user
    if live:
        host.process = Process()
        host.process.system, host.process.search_path = "Linux", list(search_path)
        host.working_folder = "/project"
        host.declared_env = env or {}
    return host


def look(host, *names):
    """A snapshot of the named probes or groups."""
    probes = [each for each in registry.PROBES if each.id in registry.named(names)]
    return seal("2027-01-02T09:30:00Z", {}, {"kind": "local"}, *collect(host, probes))
