"""Made-up Linux systems, small enough to build for each test."""

from tests.support.files import Program, Symlink, distribution

USUAL = "/usr/local/bin:/usr/bin:/bin"
BINARY = Program(b"\x7fELF\0003.12.4\0")


def python(prefix):
    return {
        f"{prefix}/bin/python3.12": BINARY,
        f"{prefix}/bin/python3": Symlink("python3.12"),
        f"{prefix}/lib/python3.12/os.py": "",
    }


def installed(prefix, name, version="1.0", **options):
    return distribution(name, version, folder=f"{prefix}/lib/python3.12/site-packages", **options)


def venv(prefix, *packages, base="/usr"):
    files = {
        f"{prefix}/pyvenv.cfg": f"home = {base}/bin\ninclude-system-site-packages = false\n",
        f"{prefix}/bin/python": Symlink(f"{base}/bin/python3"),
        f"{prefix}/bin/python3": Symlink("python"),
        f"{prefix}/bin/activate": "",
    }
    for each in packages:
        files |= installed(prefix, *each.split("=="))
    return files


def conda(prefix, *records):
    return {**python(prefix), **{f"{prefix}/conda-meta/{each}.json": "{}" for each in records}}


def script(*lines):
    return Program("\n".join(lines).encode())


SYSTEM = {
    **python("usr"),
    **{
        f"usr/bin/{name}": Program(b"\x7fELF")
        for name in ("sh", "bash", "env", "tini", "uv", "poetry", "conda")
    },
    "bin": Symlink("usr/bin"),
    "etc/os-release": "ID=debian",
    "etc/passwd": "root:x:0:0::/root:/bin/sh\nagent:x:1000:1000::/home/agent:/bin/sh\n",
}
