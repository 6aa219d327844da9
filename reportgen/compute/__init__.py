"""Statistics on counts and scores: no I/O and no words."""
