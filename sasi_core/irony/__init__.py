"""Interpreting verbal irony, after Ghosh, Musi, Upasani and Muresan (2020)."""

from sasi_core.irony.detection import detect_strategies
from sasi_core.irony.interpretation import interpret

__all__ = ["detect_strategies", "interpret"]
