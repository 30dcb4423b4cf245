"""Takes a snapshot: the options, the target, and what the agent reports of itself."""
