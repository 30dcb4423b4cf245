"""One reader for each kind of file. Each yields needs, and none knows the sandbox."""
