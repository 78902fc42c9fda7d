"""Writes the reply from the results of a message's commands: with a model whose text is checked, or from templates."""
