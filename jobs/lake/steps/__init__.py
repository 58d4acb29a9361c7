"""The steps that runs and backfills are made of."""
