"""`show`: one thing, by any name that people use for it."""
