"""The client: logging in, staying connected, and wiring Discord's events to their handlers."""
