"""Turns an owner's tables into items, reviews, constraints and filters."""
