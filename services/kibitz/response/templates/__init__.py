"""Writes a reply from fixed phrases, when there is no model or its text fails the check."""
