"""Findings: what a reader should look at."""
