import pyarrow as pa
import pytest

from sasi_core.evaluation.baseline import star_sentiment


@pytest.mark.parametrize(
    ("text", "rating", "flagged"),
    [
        ("GREAT, it melted.", 1, True),
        ("The best doorstop.", 3, True),
        ("The best kettle.", 4, False),
        ("Great, it melted.", None, False),
        ("My laptop stopped.", 1, False),
        (None, 1, False),
    ],
)
def test_the_baseline_needs_praise_and_a_low_rating(text, rating, flagged):
    found = star_sentiment(pa.array([text], pa.string()), pa.array([rating], pa.float64()))
    assert found.tolist() == [flagged]
