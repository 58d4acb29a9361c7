"""Files by path or URI, and publishing a folder whole or not at all."""
