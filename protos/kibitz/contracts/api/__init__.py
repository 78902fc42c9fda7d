"""Contracts for other people's programs."""
