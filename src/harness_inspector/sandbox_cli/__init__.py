"""The command line of the skill bundle, where there is no typer. It calls the same commands."""
