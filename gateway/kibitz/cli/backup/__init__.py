"""`kibitz export` and `kibitz import`: the whole database as one file, the same for SQLite and PostgreSQL."""
