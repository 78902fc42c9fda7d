"""Conversations that wait for staff, and what staff write in them."""
