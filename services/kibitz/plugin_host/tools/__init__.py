"""Lists an agent's tools, decides which a person may use, and calls them."""
