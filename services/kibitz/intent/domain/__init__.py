"""What is learnt from one agent: its keys, values and item names."""
