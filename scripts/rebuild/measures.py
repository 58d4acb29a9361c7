"""The model card's figures, for the shipped models at their shipped settings.

python scripts/rebuild/measures.py DATA [MODEL...]
"""

import sys
from pathlib import Path

import corpora
import held_out
import labels
import numpy as np
import pandas as pd
from calibration import precision_and_recall
from held_out import Sample
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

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
    bad = rows[rows.is_bad]
    groups = {
        "1-2 stars": bad,
        "1-2 stars, unseen trades": bad[bad.corpus.isin(corpora.UNSEEN_CORPORA)],
        "3-5 stars": rows[rows.rating > 2],
        **{f"1-2 stars, {corpus}": own for corpus, own in bad.groupby("corpus")},
        **{f"all stars, {corpus}": own for corpus, own in rows.groupby("corpus")},
    }
    print(pd.DataFrame({name: figures(own) for name, own in groups.items()}).T.round(3).to_string())
    print(intervals(bad).round(3))
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.7):
        print(
            "from", threshold, np.round(precision_and_recall(bad, bad.probability >= threshold), 2)
        )
    right = rows[rows.flagged & rows.truth]
    print("kind is right:", round((right.said_irony == (right.kind == "irony")).mean(), 3))


def on_filatova(model: Model, data: Path) -> None:
    """Her sentences are ranked twice: each by itself, and where it stands in its review."""
    reviews = labels.filatova_reviews(data).query("part != 'train'")
    marked = labels.filatova_sentences(data).query("part != 'train'")
    alone = model.score_sentences(list(marked.text))["text_probability"]
    print("AUC, sentences alone:", round(roc_auc_score(marked.label == 5, alone), 3))
    found = model.score_reviews(corpora.as_table(reviews)).to_pandas().set_index(reviews.index)
    in_place = {
        (review, corpora.sentence_hash(sentence["text"])): sentence["text_probability"]
        for review, sentences in found.sentences.items()
        for sentence in sentences
    }
    keys = zip(marked.review_id, marked.text.map(corpora.sentence_hash), strict=True)
    matched = marked.assign(probability=[in_place.get(key) for key in keys]).dropna(
        subset="probability"
    )
    auc = roc_auc_score(matched.label == 5, matched.probability)
    print(f"AUC, {len(matched):,} of {len(marked):,} sentences in their reviews: {auc:.3f}")
    print("F1 of the review's flag:", round(f1_score(reviews.sarcastic, found.is_sarcastic), 3))
    print("F1 of 1-3 stars:", round(f1_score(reviews.sarcastic, reviews.rating <= 3), 3))


def lost_to_the_screen(sample: Sample, rows: pd.DataFrame) -> float:
    """Of the flags that `cascade` would raise in bad reviews if its encoder read every sentence."""
    bad = Sample(sample.reviews[sample.reviews.rating <= 2], sample.rows[sample.rows.is_bad])
    unscreened = scored(load_model("cascade", screen=0), bad).flagged
    return 1 - rows.flagged[rows.is_bad][unscreened].mean()


def main(data: Path, names: list[str]) -> None:
    whole = held_out.random_draw(data, corpora.reviews(data), "test")
    for name in names:
        model = load_model(name)
        print(f"\n{model}")
        sample = (
            whole.thinned(load_model("hybrid"), held_out.FOR_TESTING_DEEP)
            if model.method == "deep"
            else whole
        )
        on_traffic(rows := scored(model, sample))
        on_filatova(model, data)
        if name == "cascade":
            print("flags lost to the screen:", round(lost_to_the_screen(sample, rows), 3))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["hybrid", "cascade", "deep"])
