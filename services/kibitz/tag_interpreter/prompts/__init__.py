"""What the interpreter itself says to a model."""
