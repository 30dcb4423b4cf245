"""What changed between two snapshots, and how much it matters."""
