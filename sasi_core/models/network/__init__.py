"""The transformer encoders of `cascade` and `deep`: their shape, their input and how they run."""
