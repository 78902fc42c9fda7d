"""The agent loop: call the model, run the tags and tools that it asks for, and call it again."""
