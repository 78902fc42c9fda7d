"""The interface that plugins are written to."""
