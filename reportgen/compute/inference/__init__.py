"""Tails, intervals and design effects."""
