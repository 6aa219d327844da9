"""Counting where the data lives. Each engine's libraries are imported only when it is used."""
