"""Reads shell scripts. Nothing in them is run."""
