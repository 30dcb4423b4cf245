"""Programs as files: where one is found, and whether it would start."""
