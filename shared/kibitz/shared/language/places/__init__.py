"""The places that a catalog knows, from its own addresses."""
