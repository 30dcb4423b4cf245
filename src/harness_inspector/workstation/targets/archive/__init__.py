"""Reads root tarballs and image archives. No file in them is ever unpacked under its own name."""
