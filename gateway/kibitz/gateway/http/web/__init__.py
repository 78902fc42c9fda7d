"""The chat page at `/`, and the widget that puts it on another site."""
