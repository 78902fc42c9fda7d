"""Indexes messages, recalls them for replies, and consolidates them into memories in a nightly sleep."""
