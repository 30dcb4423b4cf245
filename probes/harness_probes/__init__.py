"""The probes. They run on Python 3.8 and later with nothing installed."""
