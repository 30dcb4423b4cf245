"""Packs modules as plain source, for the skill bundle and for `--via`."""
