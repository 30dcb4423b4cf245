"""Chooses a renderer, and imports no other."""

from __future__ import annotations

from importlib import import_module

from harness_inspector.document.model import Document

RENDERERS = {"text": "text", "md": "markdown", "html": "html"}


class Rendered(str):
    """It knows what it was made from, so that it can be made again shorter."""

    document: Document
    kind: str


def render(document: Document, format: str) -> str:
    rendered = Rendered(import_module(f"harness_inspector.document.{RENDERERS[format]}").render(document))
    rendered.document, rendered.kind = document, format
    return rendered
