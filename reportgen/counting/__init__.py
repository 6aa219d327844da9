"""A table to a tally and its row account."""
