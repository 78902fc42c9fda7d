"""The shapes of `/v1/chat/completions`."""
