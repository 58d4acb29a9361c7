"""The `paper` model: SASI as published, its training and its cross-validation."""
