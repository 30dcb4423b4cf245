from harness_inspector.catalog import libraries
from harness_inspector.fit import reading, sources, verdicts


def fits(projects, snapshot, catalog=None):
    """The projects may be given as a path."""
    projects = projects if isinstance(projects, list) else sources.open_path(str(projects))
    return verdicts.assess([*map(reading.read, projects)], "", snapshot, catalog or libraries.load())
