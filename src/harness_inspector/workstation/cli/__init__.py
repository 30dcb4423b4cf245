"""The typer command line. Each module declares one command's options and imports its work late."""
