"""The chance that a review holds any sarcasm, from its sentences' probabilities."""

from typing import TypeVar

# Sarcastic sentences come together. So the chance lies between that of the likeliest sentence (0)
# and that of independent ones (1). This is fitted to the labels of whole held-out reviews.
INDEPENDENCE = 0.5

Numbers = TypeVar("Numbers")  # an array, or a column of Spark's


def review_chance(highest: Numbers, none: Numbers, independence: float = INDEPENDENCE) -> Numbers:
    """`highest` is the highest probability, and `none` the product of each 1 - probability."""
    return 1 - (1 - highest) ** (1 - independence) * none**independence  # type: ignore[operator]
