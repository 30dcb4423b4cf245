"""Places other than this process that the probes can be carried to."""
