"""The routes behind the owner's pages, and the metrics."""
