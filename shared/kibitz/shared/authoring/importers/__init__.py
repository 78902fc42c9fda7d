"""Other systems' formats, read as a manifest or a catalog."""
