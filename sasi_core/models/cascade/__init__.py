"""The `cascade` model: `hybrid` screens, and a small shipped encoder judges what passes."""
