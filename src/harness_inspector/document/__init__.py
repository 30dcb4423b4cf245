"""One view model for everything that people read, and its text, Markdown and HTML renderers."""
