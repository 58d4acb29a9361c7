"""How true the report's share is, with an audit and without: audits.py DATA [MODEL]"""

import sys
from pathlib import Path

import calibration
import corpora
import held_out
import numpy as np
import pandas as pd

from sasi_core import load_model
from sasi_core.evaluation.audits import LEAST_CHANCE, Sample, estimates, priority_weights

AUDITS, WIDEST = 1000, 3


def play(reviews: pd.DataFrame, size: int) -> pd.Series:
    """Coverage, and half of the interval's width as a share of the truth."""
    random, truth, chances = (
        np.random.default_rng(1),
        reviews.truth.to_numpy(),
        reviews.chance.to_numpy(),
    )
    sizes, results = np.sqrt(np.maximum(chances, LEAST_CHANCE)), []
    for _ in range(AUDITS):
        lots = random.random(len(sizes)) / sizes
        *drawn, lost = np.argpartition(lots, size)[: size + 1]
        weights = priority_weights(sizes[drawn], lots[lost])
        sample = Sample(
            weights, chances[drawn] > 0.35, truth[drawn], chances[drawn], chances.mean()
        )
        found = estimates(sample)["sarcastic_share"]
        covers, width = found["low"] <= truth.mean() <= found["high"], found["high"] - found["low"]
        results.append({"share": truth.mean(), "covers": covers, "±": width / truth.mean() / 2})
    return pd.DataFrame(results).mean()


def with_audits(reviews: pd.DataFrame) -> None:
    """Each corpus is repeated, so that an audit reads a small part of it."""
    populations = {
        "as drawn": reviews,
        # Near the mix of real traffic, where about one review in seven is bad.
        "glad reviews x24": pd.concat([reviews[reviews.is_bad], *[reviews[~reviews.is_bad]] * 24]),
        **{
            x: pd.concat([reviews[reviews.corpus == x]] * 10)
            for x in ("trains", "cars", "mobile_games")
        },
    }
    for size in (300, 1000):
        print(pd.DataFrame({name: play(own, size) for name, own in populations.items()}).round(3))


def without(reviews: pd.DataFrame) -> None:
    """Each trade against the threefold range that is centred on most of the others."""
    trades = reviews.groupby("corpus")[["truth", "chance"]].sum()
    errors = np.log(trades.truth / trades.chance)[
        [*corpora.UNSEEN_CORPORA, *corpora.CALIBRATING_CORPORA]
    ]

    def centre(known: pd.Series) -> float:
        spans = (known[known.between(low, low + np.log(WIDEST))] for low in known)
        most = max(spans, key=lambda span: (len(span), span.min() - span.max()))
        return (most.min() + most.max()) / 2

    is_held = {
        x: abs(errors[x] - centre(errors.drop(x))) <= np.log(WIDEST) / 2 for x in errors.index
    }
    print(pd.DataFrame({"truth over estimate": np.exp(errors).round(2), "is held": is_held}))
    print("From all:", np.exp(centre(errors) + np.log(WIDEST) * np.array([-0.5, 0.5])).round(3))


def scored(data: Path, name: str) -> pd.DataFrame:
    model, everything, found = load_model(name), corpora.reviews(data), []
    for part in ("calibrate", "test"):
        draw = held_out.random_draw(data, everything, part)
        rows = draw.rows.assign(probability=model.predict(draw.sentences, draw.ratings).probability)
        own = calibration.by_review(rows).assign(is_bad=rows.groupby("review_key").is_bad.first())
        found.append(own.assign(part=part))
    return pd.concat(found)


if __name__ == "__main__":
    table = scored(Path(sys.argv[1]), (sys.argv[2:] or ["cascade"])[0])
    without(table)
    with_audits(table[table.part == "test"])
