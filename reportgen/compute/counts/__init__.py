"""What a table of counts says."""
