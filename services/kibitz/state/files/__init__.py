"""Uploads, and files that turns made."""
