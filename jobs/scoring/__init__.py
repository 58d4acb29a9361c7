"""Scoring on Spark: the transform, how a model reaches the workers, and `sasi score`."""
