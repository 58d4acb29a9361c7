"""From scores to product counts, statistics and the report."""
