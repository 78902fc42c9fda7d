"""What `make` runs. Nothing here ships."""
