"""The ways in: each turns what a person sends into a turn, and shows the result."""
