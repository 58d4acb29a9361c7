"""How a lake is stored: its Delta tables, its manifest and its lock."""
