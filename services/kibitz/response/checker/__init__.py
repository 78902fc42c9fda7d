"""Holds the names, figures, links and quotes of a model's reply to the results."""
