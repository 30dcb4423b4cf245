from harness_inspector.commands.console import Result
from harness_inspector.commands.output import Output
from harness_inspector.document.model import Code, Document, Paragraph, Table, joined
from harness_probes.registry import PROBES

EXAMPLES = ("probes", "probes --format json")

_LEAD = "Passive probes start no process, open no socket and write no file. The others run only with "


def probes(output: Output) -> Result:
    """List the probes, with their safety level and what each reads."""
    return output.give(_document, _data)


def _document() -> Document:
    rows = [(Code(each.id), each.safety, each.reads, joined([*map(Code, each.covers)])) for each in PROBES]
    table = Table(("Probe", "Safety", "What it reads or does", "Ids"), rows)
    return Document("Probes", [Paragraph([_LEAD, Code("--active-safe"), "."]), table])


def _data() -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "version": each.version,
            "safety": each.safety,
            "covers": each.covers,
            "reads": each.reads,
        }
        for each in PROBES
    ]
