"""Agents: what they are, and how services get hold of them."""
