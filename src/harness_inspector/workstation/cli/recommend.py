from typing import Annotated

from typer import Argument, Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.commands.recommend import recommend
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import CatalogOption, SnapshotOption, Store

EXAMPLES = ('recommend "create Word documents" --snapshot copilot-studio', "recommend ocr")


def command(
    look: CaptureOptions,
    words: Annotated[list[str], Argument(metavar="WORDS", help="What you want to do.")],
    snapshot: SnapshotOption = None,
    catalog: CatalogOption = None,
    format: Annotated[str, Option("--format", metavar="FORMAT", help="text, md, html or json.")] = "text",
    store: Store = DEFAULT_STORE,
) -> Result:
    """Say which library to use for a task, installed choices first."""
    return recommend(look, words, store=store, snapshot=snapshot, catalog=catalog, format=format)
