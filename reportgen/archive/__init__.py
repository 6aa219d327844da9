"""Run folders, history, verification and signing."""
