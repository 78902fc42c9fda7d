"""Sends plugins the events that they listen for."""
