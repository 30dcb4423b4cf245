"""The `host.` probes: the machine underneath, which has a fingerprint of its own."""
