"""Reads web sites: politely, within limits, and again only where they have changed."""
