"""People's settings and spending, and the keys that sign their sessions."""
