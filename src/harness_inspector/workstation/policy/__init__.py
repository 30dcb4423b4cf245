"""The gate: a policy file, its rules, and their results."""
