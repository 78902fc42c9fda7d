"""The owner's answers and word meanings."""
