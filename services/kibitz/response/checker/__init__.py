"""Checks the names, figures, links and quotes of a model's reply against the results."""
