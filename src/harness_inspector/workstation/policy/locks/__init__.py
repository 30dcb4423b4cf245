"""Reads uv.lock, poetry.lock and pylock.toml, and works out what each would install on a target."""
