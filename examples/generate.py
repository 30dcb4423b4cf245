"""Writes the files in the repository that the product itself makes, and the output that the manual shows."""

import tempfile
from pathlib import Path

from examples import picture, transcripts
from tests.support.cli import Inspector
from tests.support.rigs import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def generated():
    """Each file's path, and what it should hold."""
    snapshots = ROOT / "examples" / "snapshots"
    with tempfile.TemporaryDirectory() as folder:
        inspector = Inspector(Path(folder))
        pair = (snapshots / "before.json", snapshots / "after.json")
        diff = inspector("diff", *pair, "--markdown", code=1).stdout
        probes = inspector("probes", "--format", "md").stdout
    return {snapshots / "diff.md": diff, ROOT / "docs" / "probes.md": probes}


if __name__ == "__main__":
    pages = {page: transcripts.refreshed(page.read_text(encoding="utf-8")) for page in PAGES}
    for path, text in {**pages, **generated(), picture.PICTURE: picture.drawn()}.items():
        path.write_text(text, encoding="utf-8")
