"""Local files and data frames as tables that DuckDB can count."""
