"""`kibitz doctor`: tries each setting against the thing that it names."""
