"""The sarcasm models, and how they are saved and loaded."""
