"""Reads and checks a manifest, and the files that it names."""
