"""Words, places and field names, with one folder of word lists for each language."""
