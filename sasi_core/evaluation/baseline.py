"""The paper's star-sentiment baseline: strong praise in a review of one to three stars."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The paper names the first five of its "about twenty" words. The rest are ours.
POSITIVE_WORDS = tuple(
    "great excellent best top exciting amazing awesome beautiful brilliant fabulous fantastic"
    " incredible love loved outstanding perfect superb terrific wonderful wow".split()
)
_PRAISE = rf"\b(?:{'|'.join(POSITIVE_WORDS)})\b"


def low_rated(ratings: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Which ratings are the paper's "negative reviews". An unknown rating is not."""
    return np.asarray(pc.less_equal(ratings, 3).fill_null(False), dtype=bool)


def star_sentiment(
    texts: pa.Array | pa.ChunkedArray, ratings: pa.Array | pa.ChunkedArray
) -> np.ndarray:
    """Which texts the baseline calls sarcastic."""
    praises = pc.match_substring_regex(texts, _PRAISE, ignore_case=True).fill_null(False)
    return np.asarray(praises, dtype=bool) & low_rated(ratings)
