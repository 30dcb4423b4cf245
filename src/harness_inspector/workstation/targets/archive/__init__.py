"""Reads root tarballs and image archives in place. Nothing is unpacked to disk."""
