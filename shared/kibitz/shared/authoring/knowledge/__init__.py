"""Reads the sources under `knowledge`, and keeps a copy of each for the next sync."""
