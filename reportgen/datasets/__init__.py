"""Files, frames and databases to tallies, row accounts and hashes."""
