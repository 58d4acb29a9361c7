"""Files, tables and frames as DataFrames of records."""
