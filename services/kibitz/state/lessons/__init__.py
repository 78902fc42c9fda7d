"""What agents have learned from people's messages."""
