"""Orders the stages. The only reader of the clock."""
