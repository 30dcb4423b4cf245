"""Parses a policy with libyaml, which takes a tenth of the time that PyYAML's own parser does."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import yaml
from yaml.composer import Composer


def compose(data: bytes | str, usual: Any) -> Any:
    """libyaml refuses a few texts that PyYAML takes, such as `{a:[b]}`, so PyYAML has the last word."""
    if yaml.__with_libyaml__:
        # libyaml's own composer crashes the process on deep nesting.
        class Loader(Composer, yaml.CBaseLoader):
            def __init__(self, stream: bytes | str) -> None:
                yaml.CBaseLoader.__init__(self, stream)
                Composer.__init__(self)

        with suppress(yaml.YAMLError):
            return yaml.compose(data, Loader)
    return yaml.compose(data, usual)
