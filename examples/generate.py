"""Writes the files in the repository that the product itself makes."""

import tempfile
from pathlib import Path

from tests.support.cli import Inspector
from tests.support.rigs import ROOT


def generated():
    """Each file's path, and what it should hold."""
    snapshots = ROOT / "examples" / "snapshots"
    with tempfile.TemporaryDirectory() as folder:
        inspector = Inspector(Path(folder))
        diff = inspector("diff", *sorted(snapshots.glob("*.json")), "--markdown", code=1).stdout
        probes = inspector("probes", "--format", "md").stdout
    return {snapshots / "diff.md": diff, ROOT / "docs" / "probes.md": probes}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
