"""Version 1 of the contracts. `make contracts` writes every other Python file here."""
