"""What an image declares of itself."""
