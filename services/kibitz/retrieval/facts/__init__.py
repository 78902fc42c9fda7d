"""What an item's metadata says, ready to show."""
