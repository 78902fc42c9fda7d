"""Submitting, leasing, ending and listing turns."""
