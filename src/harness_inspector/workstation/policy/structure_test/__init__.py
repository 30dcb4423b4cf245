"""Converts the files of container-structure-test. Each meaning is that of its docker driver."""
