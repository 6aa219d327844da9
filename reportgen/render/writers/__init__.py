"""Blocks laid out in each format. A writer chooses nothing and words nothing."""
