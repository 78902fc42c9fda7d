"""Reads what an owner wrote, a manifest or a domain folder, into an agent with its data."""
