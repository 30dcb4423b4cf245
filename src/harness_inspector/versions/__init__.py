"""Versions, compared by the rules of the ecosystem that they come from."""
