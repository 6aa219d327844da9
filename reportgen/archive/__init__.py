"""Run folders, their chain and editions, and signing."""
