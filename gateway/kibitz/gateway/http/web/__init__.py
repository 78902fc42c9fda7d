"""The pages, the chat page's own routes, and the widget that puts the chat on another site."""
