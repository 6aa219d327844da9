"""Files, frames and engines, opened as tables."""
