"""From a request to the items that fit it, best first."""
