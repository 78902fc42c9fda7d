"""Plain queries on the tables of memory. Each runs inside its caller's transaction."""
