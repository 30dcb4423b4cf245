"""The Python interpreter and its packages."""
