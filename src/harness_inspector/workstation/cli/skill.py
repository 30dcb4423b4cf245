from typing import Annotated

from typer import Option

from harness_inspector.commands.console import Result
from harness_inspector.commands.output import choose
from harness_inspector.document.model import Code, Document, Paragraph
from harness_inspector.snapshot.outputs import write_output

EXAMPLES = ("skill build", "skill build --for claude --out inspector.zip")


def command(
    out: Annotated[
        str, Option("--out", metavar="FILE.zip", help="Where to write it.")
    ] = "harness-inspector.zip",
    platform: Annotated[
        str, Option("--for", metavar="PLATFORM", help="copilot-studio, cowork or claude.")
    ] = "copilot-studio",
) -> Result:
    """Build the zip that runs the inspector as an agent's skill."""
    from harness_inspector.workstation.packing import bundle

    content = bundle.build(choose("platform", platform, list(bundle.PLATFORMS)))
    write_output(out, content)
    line = [
        "Wrote ",
        Code(out),
        f" ({len(content) // 1024} KiB). Upload it as a skill, start a new conversation, and",
    ]
    return Result(Document("Skill bundle", [Paragraph([*line, ' type "inspect the harness".'])]))
