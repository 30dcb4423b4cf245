"""The snapshot: its model, its fingerprints and the file formats that carry it."""
