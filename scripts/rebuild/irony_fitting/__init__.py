"""How the shipped tables are made. Nothing here runs when messages are interpreted."""
