"""Answers to what a policy asks beyond a snapshot. They are used for its verdict, and never saved."""
