"""Matching by place."""
