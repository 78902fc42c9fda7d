"""Puts what `dialogue` decided into words."""
