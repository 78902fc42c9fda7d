"""Lets the model use tools and `<llmi:...>` tags in the middle of its reply."""
