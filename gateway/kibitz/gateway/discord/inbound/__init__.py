"""What comes from Discord: messages, commands, button presses, edits and deletions."""
