"""What is built once for each version of a catalog."""
