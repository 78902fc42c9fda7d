"""Clients for the sandbox and for Wikipedia."""
