"""The owner's pages at `/owner`, and the metrics."""
