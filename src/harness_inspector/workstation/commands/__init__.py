"""The verbs that only the installed command has."""
