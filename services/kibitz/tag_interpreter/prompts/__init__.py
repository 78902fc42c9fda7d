"""The prompts that the interpreter adds to the conversation."""
