"""Tells the conversations of a channel apart."""
