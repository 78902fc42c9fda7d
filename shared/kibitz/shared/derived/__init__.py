"""What is slow to derive from a catalog, kept on disk for the next start."""
