"""What we know about libraries and tasks. None of it is a finding, and none touches a fingerprint."""
