"""See what an agent sandbox or container image really has, and what changed."""

__version__ = "0.2.0.dev1"
