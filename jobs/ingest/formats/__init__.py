"""From bytes to raw rows: a module per format, listed in `registry`."""
