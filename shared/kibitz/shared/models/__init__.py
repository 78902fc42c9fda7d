"""The chat client, the encoders, and the tags in a model's output."""
