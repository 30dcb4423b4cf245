"""The file formats that carry a snapshot."""
