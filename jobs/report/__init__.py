"""From scores to statistics, charts and one page. Takes DataFrames, and knows no lake."""
