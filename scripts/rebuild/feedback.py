"""What labels teach `cascade` in trades that it never saw: feedback.py DATA [TRADE]...

The held-out labels stand in both for a person's marks and for a judge's verdicts.
"""

import sys
from pathlib import Path

import corpora
import held_out
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import average_precision_score

from sasi_core import load_model
from sasi_core.models.base.model import Model
from sasi_core.models.teaching import LABEL, teach

MARKS, JUDGE_SCREEN, FOLDS = 200, 0.03, 5


def chances(model: Model, reviews: pd.DataFrame) -> np.ndarray:
    """0 for what is not English."""
    scored = model.score_flat(corpora.as_table(reviews.reset_index()))
    return scored["probability"].fill_null(0).to_numpy()


def taught(model: Model, reviews: pd.DataFrame, rows: pd.DataFrame, *, is_fair: bool) -> Model:
    labels = rows.assign(target=rows.truth.astype(float), is_fair=is_fair)
    own = {
        key: found[["text", "target", "is_fair"]].to_dict("records")
        for key, found in labels.groupby("review_key")
    }
    labelled = corpora.as_table(reviews.loc[list(own)])
    labelled = labelled.append_column("labels", pa.array(own.values(), pa.list_(LABEL)))
    return teach(model, labelled, pa.table({}), corpora.as_table(reviews), {})


def figures(rows: pd.DataFrame) -> dict[str, float]:
    found = {}
    for when in ("before", "after"):
        found[f"AP {when}"] = average_precision_score(rows.truth, rows[when])
        found[f"sum over truth {when}"] = rows[when].sum() / rows.truth.sum()
    return found


def from_marks(model: Model, reviews: pd.DataFrame, rows: pd.DataFrame) -> dict[str, float]:
    """The top of the ranking in half of the reviews is marked, and the other half is the test."""
    is_read = rows.review_key.isin(reviews.index[::2])
    marked = rows[is_read].nlargest(MARKS, "before")
    rows = rows.assign(after=chances(taught(model, reviews, marked, is_fair=False), reviews))
    wrong = (rows.loc[marked.index[~marked.truth], ["before", "after"]] >= model.threshold).sum()
    return figures(rows[~is_read]) | wrong.add_prefix("marked sincere, flagged ").to_dict()


def from_verdicts(model: Model, reviews: pd.DataFrame, rows: pd.DataFrame) -> dict[str, float]:
    folds = pd.Series(np.arange(len(reviews)) % FOLDS, reviews.index)
    rows, judged = rows.assign(after=np.nan), rows.before >= JUDGE_SCREEN
    for fold in range(FOLDS):
        is_back = rows.review_key.map(folds) == fold
        better = taught(model, reviews[folds != fold], rows[judged & ~is_back], is_fair=True)
        rows.loc[is_back, "after"] = chances(better, reviews[folds == fold])
    return figures(rows) | {"verdicts in a fold": judged.sum() * (1 - 1 / FOLDS)}


def main(data: Path, trades: list[str]) -> None:
    model, everything = load_model("cascade"), corpora.reviews(data)
    for trade in trades:
        test = held_out.random_draw(data, everything[everything.corpus == trade], "test")
        rows = test.rows.assign(before=chances(model, test.reviews))
        both = {x.__name__: x(model, test.reviews, rows) for x in (from_marks, from_verdicts)}
        print(trade, len(test.reviews), "reviews", pd.DataFrame(both).round(3), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(corpora.UNSEEN_CORPORA))
