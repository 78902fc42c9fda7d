"""What `kibitz doctor` checks."""
