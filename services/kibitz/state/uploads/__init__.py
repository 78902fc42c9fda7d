"""Uploads that wait for their message."""
