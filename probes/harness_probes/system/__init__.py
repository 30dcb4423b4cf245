"""What the operating system has installed."""
