"""The `random` draws of products that no weight has seen."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import corpora
import labels
import numpy as np
import pandas as pd

from sasi_core import load_model
from sasi_core.models.base.model import Model
from sasi_core.text.sentences import Sentences, split_reviews

FOR_CALIBRATING_DEEP, FOR_TESTING_DEEP = 0.45, 0.4
_LEAST_SUSPICION = 0.05
TWINS = "twins"
# By whether it is the sarcastic one. A sincere line is far commoner than its twin.
_TWIN_WEIGHTS = {True: 0.03, False: 0.12}


@dataclass(frozen=True)
class Sample:
    """Whole reviews. `rows` has their sentences, with `truth` and how many each stands for."""

    reviews: pd.DataFrame
    rows: pd.DataFrame

    @cached_property
    def sentences(self) -> Sentences:
        return split_reviews(corpora.as_table(self.reviews))

    @property
    def ratings(self) -> np.ndarray:
        return self.reviews.rating.to_numpy(float)

    def thinned(self, quick: Model, share: float) -> "Sample":
        """Fewer reviews, for a slow model: this share of the sarcastic ones, and of the others the
        fewer the less `quick` suspects them. One that stays stands for those that went."""
        suspicion = quick.predict(self.sentences, self.ratings).probability
        own = pd.Series(np.maximum(self.rows.truth, 2 * suspicion), self.rows.index)
        chance = own.groupby(self.rows.review_key).max().clip(_LEAST_SUSPICION, 1) * share
        lots = pd.Series([int(key, 16) / 16**12 for key in chance.index], chance.index)
        kept = chance.index[lots < chance]
        # `traffic` was itself drawn by key, so its lots are low, and more stay than `chance` says.
        drawn_with = self.rows.groupby("review_key")[["corpus", "is_bad"]].first()
        stays = lots.groupby([drawn_with.corpus, drawn_with.is_bad]).transform(
            lambda own: np.searchsorted(np.sort(own), chance[own.index]) / len(own)
        )
        rows = self.rows[self.rows.review_key.isin(kept)].reset_index(drop=True)
        weights = rows.weight / rows.review_key.map(stays)
        return Sample(self.reviews[self.reviews.index.isin(kept)], rows.assign(weight=weights))


def random_draw(data: Path, reviews: pd.DataFrame, part: str) -> Sample:
    stored = labels.read_reviews(data)
    drawn = reviews[
        (reviews.part == part) & reviews.index.isin(stored.query("draw == 'random'").index)
    ]
    rows = labels.whole_reviews(data, drawn)
    rows = rows.assign(truth=rows.kind.notna(), is_bad=rows.rating <= 2, weight=1.0)
    return Sample(drawn[drawn.index.isin(rows.review_key)], rows)


def lone_lines(lines: pd.DataFrame, rating: float) -> Sample:
    """Each as a review of its own. Those of several sentences are left out."""
    keys = (lines.text + str(rating)).map(corpora.review_key).rename("review_key")
    reviews = lines[["text", "kind"]].assign(title=None, rating=rating, corpus=TWINS)
    reviews = reviews.set_index(keys).assign(family_id=lambda table: table.index)
    reviews = reviews[~reviews.index.duplicated()]
    rows = corpora.sentences(reviews).drop_duplicates("review_key", keep=False)
    rows = rows.assign(truth=rows.kind.notna(), is_bad=False)
    rows["weight"] = rows.truth.map(_TWIN_WEIGHTS)
    return Sample(reviews.loc[rows.review_key], rows)


def with_twins(sample: Sample) -> Sample:
    """Reviews seldom hold a plainly sarcastic line by itself, so written twins stand in."""
    twins = labels.twins().query("part == 'calibrate'")
    parts = [sample, *(lone_lines(twins, rating) for rating in (np.nan, 5))]
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    return Sample(pd.concat([part.reviews for part in parts]), rows)


def for_watching(data: Path, reviews: pd.DataFrame) -> Sample:
    """A sample small enough to measure a network on, again and again, as it trains."""
    return random_draw(data, reviews, "calibrate").thinned(load_model("hybrid"), 0.3)
