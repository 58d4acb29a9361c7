"""The model card's figures, for the shipped models at their shipped settings.

python scripts/rebuild/measures.py DATA [MODEL...]
"""

import sys
from pathlib import Path

import calibration
import corpora
import held_out
import labels
import numpy as np
import pandas as pd
from calibration import precision_and_recall
from held_out import Sample
from sklearn.metrics import average_precision_score, f1_score

from sasi_core import load_model
from sasi_core.models.base.model import Model

RESAMPLES = 200


def scored(model: Model, sample: Sample) -> pd.DataFrame:
    scores = model.predict(sample.sentences, sample.ratings)
    flagged = scores.probability >= model.threshold
    return sample.rows.assign(
        probability=scores.probability, flagged=flagged, said_irony=scores.is_irony
    )


def figures(rows: pd.DataFrame) -> pd.Series:
    precision, recall = precision_and_recall(rows, rows.flagged)
    truth, weights = rows.truth, rows.weight
    return pd.Series(
        {
            "sentences": weights.sum(),
            "sarcastic": weights[truth].sum(),
            "summed": weights @ rows.probability,
            "flags": weights[rows.flagged].sum(),
            "AP": truth.any()
            and average_precision_score(truth, rows.probability, sample_weight=weights),
            "precision": precision,
            "recall": recall,
        },
        dtype=float,
    )


def intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """95%, from resampling product families."""
    families, random = list(rows.groupby("family_id").indices.values()), np.random.default_rng(0)
    rows = rows[["truth", "weight", "probability", "flagged"]]
    draws = (random.integers(len(families), size=len(families)) for _ in range(RESAMPLES))
    found = (figures(rows.iloc[np.concatenate([families[n] for n in draw])]) for draw in draws)
    return pd.DataFrame(found).quantile([0.025, 0.975])[["AP", "precision", "recall"]]


def on_traffic(rows: pd.DataFrame) -> None:
    bad, is_unseen = rows[rows.is_bad], rows.corpus.isin(corpora.UNSEEN_CORPORA)
    groups = {
        "1-2 stars": bad,
        "1-2 stars, trades in training": rows[rows.is_bad & ~is_unseen],
        "1-2 stars, unseen trades": rows[rows.is_bad & is_unseen],
        "3 stars": rows[rows.rating.between(2, 4, "neither")],
        "4-5 stars": rows[rows.rating >= 4],
        **{f"all stars, {corpus}": own for corpus, own in rows.groupby("corpus")},
    }
    print(pd.DataFrame({name: figures(own) for name, own in groups.items()}).T.round(3).to_string())
    print(intervals(bad).round(3))
    for threshold in (0.2, 0.5, 0.7):
        print(
            "from", threshold, np.round(precision_and_recall(bad, bad.probability >= threshold), 2)
        )
    right = rows[rows.flagged & rows.truth]
    print("kind is right:", round((right.said_irony == (right.kind == "irony")).mean(), 3))
    reviews = calibration.by_review(rows)
    summed, true = reviews.weight @ reviews.chance, reviews.weight @ reviews.truth
    print(f"sarcastic reviews: {summed:.0f} summed, {true:.0f} true")
    print("error between trades:", calibration.error_between_trades(rows))


def on_lone_lines(model: Model) -> None:
    pairs = labels.test_twins()
    for rating in (None, 5, 1):
        reviews = {
            side: {"text": pairs[side], "rating": rating} for side in ("sarcastic", "sincere")
        }
        flagged = {
            side: np.mean(model.score_reviews(pd.DataFrame(own))["is_sarcastic"].to_pylist()).item()
            for side, own in reviews.items()
        }
        print(f"lone lines flagged, with rating {rating}:", flagged)


def on_filatova(model: Model, data: Path) -> None:
    reviews = labels.filatova_reviews(data).query("part != 'train'")
    flagged = model.score_reviews(corpora.as_table(reviews))["is_sarcastic"].to_pylist()
    print(f"F1 of {len(reviews)} reviews' flags:", round(f1_score(reviews.sarcastic, flagged), 3))
    print("F1 of 1-3 stars:", round(f1_score(reviews.sarcastic, reviews.rating <= 3), 3))


def on_earnest_reviews(model: Model, reviews: pd.DataFrame) -> None:
    flags = model.score_flat(corpora.as_table(reviews))["is_sarcastic"].to_numpy()
    print(f"{flags.sum()} flags in {len(flags):,} sentences of drug reviews")


def main(data: Path, names: list[str]) -> None:
    reviews = corpora.reviews(data)
    whole = held_out.random_draw(data, reviews, "test")
    untaught = reviews.drop(labels.open_to_training(data, reviews).index)
    for name in names:
        model = load_model(name)
        print(f"\n{model}")
        is_slow = model.method == "deep"
        sample = (
            whole.thinned(load_model("hybrid"), held_out.FOR_TESTING_DEEP) if is_slow else whole
        )
        on_traffic(scored(model, sample))
        on_lone_lines(model)
        on_filatova(model, data)
        if not is_slow:
            on_earnest_reviews(model, untaught.query("corpus == 'drugs'"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["hybrid", "cascade", "deep"])
