"""PDF. A file holds only letters and lines at positions, from which paragraphs, tables and code are put together."""
