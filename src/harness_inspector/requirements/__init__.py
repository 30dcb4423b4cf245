"""Whether a snapshot meets a need. `check` and `fit` both ask here."""
