"""The first version of the stored messages."""
