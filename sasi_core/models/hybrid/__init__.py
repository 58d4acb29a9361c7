"""The `hybrid` model: a small compiled scorer, distilled from `deep`."""
