"""Databases and Spark: the tally query goes there and counts come back."""
