from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.options import Force
from harness_inspector.declaration import Option
from harness_inspector.document.model import Code, Document, Paragraph
from harness_inspector.snapshot.outputs import write_output
from harness_inspector.workstation.packing import bundle

EXAMPLES = ("skill build", "skill build --for claude --out inspector.zip")

_PLATFORM = Option("--for PLATFORM", "Where the skill will be uploaded.", list(bundle.PLATFORMS))


def skill_build(
    out: Annotated[str, Option("--out FILE.zip", "The file to write.")] = "harness-inspector.zip",
    platform: Annotated[str, _PLATFORM] = "copilot-studio",
    force: Force = False,
) -> Result:
    """Build the zip that runs the inspector as an agent's skill."""
    content = bundle.build(platform)
    write_output(out, content, force)
    advice = 'Upload it as a skill, start a new conversation, and type "inspect the harness".'
    line = Paragraph(["Wrote ", Code(out), f" ({len(content) // 1024} KiB). {advice}"])
    return Result(Document("Skill bundle", [line]))
