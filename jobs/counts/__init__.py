"""From scores to product families, their counts and their ranking."""
