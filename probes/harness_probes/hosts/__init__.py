"""The doors from a probe to the outside."""
