"""Whether words affirm, deny, praise or complain, with a data file for each language."""
