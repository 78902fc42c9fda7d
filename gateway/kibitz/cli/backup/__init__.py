"""`kibitz export` and `kibitz import`: a whole database as one file, which either kind can take in."""
