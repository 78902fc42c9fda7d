"""Turns an owner's manifest, tables and documents into an agent with its data. `load.load_agent` is the way in."""
