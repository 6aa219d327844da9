"""HTML to archival PDF."""
