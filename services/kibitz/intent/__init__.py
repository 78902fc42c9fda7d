"""Turns messages into commands, and tells a channel's conversations apart."""
