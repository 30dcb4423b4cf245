"""A stand-in for Copilot Studio's sandbox: its folders, skills and tools."""

import zipfile

from tests.support.files import write_tree

_SHELL = {"command": {"type": "string"}, "timeout": {"type": "integer", "minimum": 1}}
_PATH = {"path": {"type": "string", "description": "An absolute path."}}
_QUERY = {"query": {"type": "string"}}
_PARAMETERS = {
    **dict.fromkeys(["bash", "read_bash", "list_bash", "stop_bash"], _SHELL),
    **dict.fromkeys(["view", "create", "edit", "glob", "grep"], _PATH),
    **dict.fromkeys(["skill", "KnowledgeSearch"], _QUERY),
}
TOOLS = [
    {
        "name": name,
        "description": f"A stand-in for {name}.",
        "inputSchema": {"type": "object", "properties": each, "required": [next(iter(each))]},
    }
    for name, each in _PARAMETERS.items()
] + ["report_intent"]
SKILLS = [f"analyzing-{kind}" for kind in ("csv", "docx", "html", "markdown", "pdf", "pptx", "xlsx", "zip")]
OBSERVATIONS = {"tools": TOOLS, "skills": [*SKILLS, "harness-inspector"], "mcpServers": [], "mcpTools": []}


def write_skills(folder, names=SKILLS):
    """The first is over 40,000 characters long."""
    for name in names:
        steps = "".join(
            f"\n## Step {n}\n\n{'Read the file with care. ' * 20}\n"
            for n in range(90 if name == names[0] else 5)
        )
        text = f"---\nname: {name}\ndescription: A stand-in for a built-in skill.\n---\n# {name}\n{steps}"
        write_tree(folder / name, {"SKILL.md": text, "scripts/read.py": "import csv\n"})


def make_app(app, bundle):
    """What the sandbox has under /app, with the bundle uploaded."""
    write_tree(app, {"created/": "", "workspace/": "", "uploads/job.py": "import json\n"})
    write_skills(app / "skills")
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(app / "skills" / "harness-inspector")
    return app
