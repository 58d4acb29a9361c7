"""The `hybrid` model: a small compiled scorer of n-grams and word vectors."""
