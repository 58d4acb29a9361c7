"""The surface patterns of the SASI paper: word classes, extraction, selection, matching."""
