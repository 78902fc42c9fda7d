"""Gateways: each makes what a person sends into a turn, and shows the result."""
