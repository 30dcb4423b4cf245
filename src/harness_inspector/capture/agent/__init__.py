"""What an agent reports of itself, and what its skills declare."""
