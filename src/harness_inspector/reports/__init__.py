"""What each report says. How it looks is the document package's job."""
