"""Sarcasm detection on NumPy and Arrow, with no Spark."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sasi_core.models.loading import load_model

__all__ = ["load_model"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `sasi --help` does not wait for Numba.
    if name == "load_model":
        from sasi_core.models.loading import load_model

        return load_model
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
