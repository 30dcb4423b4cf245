"""One function for each verb. The typer commands and the skill's script both call these."""
