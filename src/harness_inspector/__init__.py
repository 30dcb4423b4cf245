"""See what an agent sandbox or container image really has, and what changed. docs/api.md has the API."""

__version__ = "0.2.0"
__all__ = [
    "Diff",
    "InputError",
    "Result",
    "Snapshot",
    "check",
    "check_fit",
    "compare",
    "load",
    "take_snapshot",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness_inspector.workstation.api import (
        Diff,
        InputError,
        Result,
        Snapshot,
        check,
        check_fit,
        compare,
        load,
        take_snapshot,
    )
else:

    def __getattr__(name):
        """The command lines import this package too, and must not wait for the API to load."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("harness_inspector.workstation.api"), name)
