"""The ways to confine a Python process."""
