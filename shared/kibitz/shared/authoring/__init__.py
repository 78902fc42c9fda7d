"""Reads what an owner writes into an agent with its data."""
