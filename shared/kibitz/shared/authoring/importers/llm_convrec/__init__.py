"""Domain folders in the layout of llm-convrec."""
