"""The installed command line, built with typer from the verbs' declarations."""
