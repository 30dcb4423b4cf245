"""Reads a skill's code for what it needs, and holds that against a snapshot. Nothing is run."""
