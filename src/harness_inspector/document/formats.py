"""Chooses a renderer, and imports no other."""

from __future__ import annotations

from importlib import import_module

from harness_inspector.document.model import Document

RENDERERS = {"text": "text", "md": "markdown", "html": "html"}


def render(document: Document, format: str) -> str:
    return str(import_module(f"harness_inspector.document.{RENDERERS[format]}").render(document))
