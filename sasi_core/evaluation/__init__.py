"""Measuring a model against labels: metrics, intervals, agreement and cross-validation."""
