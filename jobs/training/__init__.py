"""Training on Spark: frequencies, enrichment, pattern selection and the fit."""
