"""Owns messages, turns, dialogue state, agent versions and blobs."""
