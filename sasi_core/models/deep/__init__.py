"""The `deep` model: a RoBERTa encoder with our own low-rank adapter."""
