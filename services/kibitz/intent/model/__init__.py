"""Has a language model read a message, and links its words to the catalog."""
