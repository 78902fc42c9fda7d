"""The first version of the public API."""
