"""The details of the `image.*` probes that other layers read."""

from typing import Any, Mapping

from harness_probes.details import Details


class LabelDetails(Details):
    labels: Mapping[str, Any] = {}  # None for a value that is withheld
