"""Recalls by day, and consolidates by night."""
