"""Packs the inspector as an agent skill."""
