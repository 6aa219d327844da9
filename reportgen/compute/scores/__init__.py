"""What scores and probabilities add."""
