"""HTML as Markdown: what a reader sees of the main content of a page."""
