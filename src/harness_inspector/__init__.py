"""See what an agent sandbox or container image really has, and what changed."""

__version__ = "0.1.0"
