"""Findings and requirements."""
