"""The words that owners use in their tables, in a data file for each language."""
