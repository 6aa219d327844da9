"""Databases and Spark. Each engine's libraries are imported only when it is used."""
