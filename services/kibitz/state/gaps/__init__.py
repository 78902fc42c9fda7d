"""What went unanswered, and what shoppers wanted in vain."""
