"""The Delta lake: its tables, the nightly run and the backfill."""
