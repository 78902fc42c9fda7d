"""Documents as text in sections, and as the passages that are searched and cited."""
