"""Files, tables and charts of `sasi strategies`. None of it needs Spark."""
