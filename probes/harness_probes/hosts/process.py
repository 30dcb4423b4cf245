"""What only a running process can know. Nothing here spawns, connects or writes."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from typing import Any

from harness_probes import startup
from harness_probes.model import NotVisible

_RLIMITS = ("AS", "CORE", "CPU", "DATA", "FSIZE", "NOFILE", "NPROC", "STACK")
_IMPLEMENTATIONS = {"cpython": "CPython", "pypy": "PyPy", "graalpy": "GraalVM"}


class Process:
    def __init__(self) -> None:
        if sys.platform == "win32":
            self.system = "Windows"
            self.release = ".".join(map(str, sys.getwindowsversion()[:3]))
            self.machine = os.getenv("PROCESSOR_ARCHITEW6432") or os.getenv("PROCESSOR_ARCHITECTURE", "")
        else:
            self.system, _, self.release, _, self.machine = os.uname()
        self.executable = sys.executable
        self.base_executable = getattr(sys, "_base_executable", sys.executable)
        self.prefix = sys.prefix
        self.python_version = sys.version.split()[0]
        self.implementation = _IMPLEMENTATIONS.get(sys.implementation.name, sys.implementation.name)
        self.search_path = startup.SEARCH_PATH

    def glibc(self) -> str | None:
        if sys.platform == "win32":
            return None
        try:
            return os.confstr("CS_GNU_LIBC_VERSION")
        except (ValueError, OSError):
            return None

    def locale(self) -> str:
        import locale

        return locale.setlocale(locale.LC_CTYPE)

    def utc_offset_minutes(self) -> int:
        """The standard offset, which stays the same through the year."""
        return -time.timezone // 60

    def is_administrator(self) -> bool:
        if sys.platform == "win32":
            import ctypes

            return bool(ctypes.windll.shell32.IsUserAnAdmin())
        return os.geteuid() == 0

    def may_write(self, folder: str) -> bool:
        return os.access(folder, os.W_OK | os.X_OK)

    def is_read_only(self, path: str) -> bool | None:
        if sys.platform == "win32":
            return None
        return bool(os.statvfs(path).f_flag & os.ST_RDONLY)

    def disk(self, path: str) -> tuple[int, int]:
        """Total and free bytes."""
        import shutil

        usage = shutil.disk_usage(path)
        return usage.total, usage.free

    def cores(self) -> int | None:
        return os.cpu_count()

    def usable_cores(self) -> int | None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None

    def memory(self) -> int:
        if sys.platform == "win32":
            return int(_psutil().virtual_memory().total)
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")

    def rlimits(self) -> dict[str, tuple[int | None, int | None]]:
        """Soft and hard limits by name, with None for no limit."""
        if sys.platform == "win32":
            raise NotVisible("Windows has no resource limits of this kind. Capture on Linux or macOS.")
        import resource

        limits = {}
        for name in _RLIMITS:
            pair = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))
            soft, hard = (None if limit == resource.RLIM_INFINITY else limit for limit in pair)
            limits[name.lower()] = soft, hard
        return limits

    def parent_names(self) -> list[str]:
        psutil = _psutil()
        names = []
        with suppress(psutil.Error):  # a parent may exit, or belong to another user
            for parent in psutil.Process().parents():
                names.append(parent.name())
        return names

    def listening_ports(self) -> list[int] | None:
        psutil = _psutil()
        try:
            connections = psutil.net_connections("tcp")
        except psutil.AccessDenied:
            return None
        return sorted({each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN})


def _psutil() -> Any:
    try:
        import psutil
    except ImportError:
        raise NotVisible("This needs psutil. Run the installed harness-inspector there to see it.") from None
    return psutil
