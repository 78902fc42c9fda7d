"""Requests to addresses that a model, a person or an owner chose."""
