"""The paper's Table 2: 5-fold cross-validation of each kind of feature, with and without
enrichment. Queries, patterns, maxima and neighbours all come from the training folds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sasi_core.errors import InputError
from sasi_core.evaluation.comparison import Gold, Prediction, estimates, measure
from sasi_core.evaluation.groups import Groups, text_key
from sasi_core.examples import Examples
from sasi_core.models.paper.model import THRESHOLD
from sasi_core.models.paper.training import fit_paper
from sasi_core.patterns.enrichment import Search
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.selection import CorpusFamilies, select
from sasi_core.patterns.word_classes import WordClasses

FOLDS = 5
REPEATS = 10
# The table's rows. The first three are trained on the seed and the last three on its enrichment,
# each with punctuation alone, patterns alone and both.
ROWS = ("punctuation", "patterns", "pat+punct", "enrich punct", "enrich pat", "all: SASI")


class Repeat(NamedTuple):
    probabilities: np.ndarray  # table rows by sentences, each scored while held out
    enriched: float  # sentences acquired, per fold


def assign_folds(truth: np.ndarray, groups: np.ndarray, repeat: int) -> np.ndarray:
    """Each row's fold. Whole groups are dealt in random order, those with sarcasm first, each
    to the fold that has least of what it brings.
    """
    sizes, sarcastic = np.bincount(groups), np.bincount(groups, truth)
    order = np.random.default_rng(repeat).permutation(len(sizes))
    fold_of = np.empty(len(sizes), int)
    rows_in, sarcastic_in = np.zeros(FOLDS), np.zeros(FOLDS)
    for group in sorted(order, key=lambda group: sarcastic[group] == 0):
        fold = fold_of[group] = np.argmin(sarcastic_in if sarcastic[group] else rows_in)
        rows_in[fold] += sizes[group]
        sarcastic_in[fold] += sarcastic[group]
    return fold_of[groups]


def snippets_of(hits: pa.Table) -> pa.Table:
    """A search's hits as short reviews. Searching these stands in for searching the corpus
    again, so one pass over the corpus serves every fold.
    """
    parts = (hits[name].fill_null("") for name in ("before", "text", "after"))
    products = hits.drop_columns(["query", "rank", "before", "text", "after"])
    return products.append_column("text", pc.binary_join_element_wise(*parts, "\n\n"))


@dataclass(frozen=True)
class CrossValidation:
    """`rows` are `EXAMPLE`s in the order of `gold`. With no `snippets`, nothing is acquired."""

    rows: pa.Table
    gold: Gold
    classes: WordClasses
    parameters: Parameters
    snippets: pa.Table | None = None
    corpus_families: CorpusFamilies | None = None

    def run(self, repeat: int) -> Repeat:
        folds = assign_folds(self.gold.truth, self.gold.groups.codes, repeat)
        probabilities = np.empty((len(ROWS), len(self.rows)))
        added = []
        for fold in np.unique(folds):
            held_out = folds == fold
            seed, test = Examples(self.rows.filter(~held_out)), self.rows.filter(held_out)
            enriched = self.enrich(seed, test)
            plain = self._ablations(seed, test)
            richer = self._ablations(enriched, test) if len(enriched) > len(seed) else plain
            probabilities[:, held_out] = plain + richer
            added.append(len(enriched) - len(seed))
        return Repeat(probabilities, float(np.mean(added)))

    def enrich(self, seed: Examples, test: pa.Table) -> Examples:
        """The corpus may hold the test sentences and their products' reviews: neither gets in."""
        if self.snippets is None:
            return seed
        unseen = set(test["family_id"].to_pylist()) - {None, *seed.families}
        allowed = [family not in unseen for family in self.snippets["family_id"].to_pylist()]
        search = Search(seed, self.parameters)
        acquired = search.acquired(seed, search.hits(self.snippets.filter(_mask(allowed))))
        tested = set(map(text_key, test["text"].to_pylist()))
        new = [text_key(text) not in tested for text in acquired["text"].to_pylist()]
        return seed.plus(acquired.filter(_mask(new)))

    def _ablations(self, examples: Examples, test: pa.Table) -> list[np.ndarray]:
        patterns = select(examples, self.classes, self.parameters, self.corpus_families)
        models = (
            fit_paper(examples, self.classes, self.parameters, used, punctuation=punctuation)
            for used, punctuation in (([], True), (patterns, False), (patterns, True))
        )
        return [model.score_rows(test)["probability"].to_numpy() for model in models]

    def table(self, repeats: Sequence[Repeat]) -> list[dict[str, Any]]:
        """Each row's metrics, over the held-out predictions of all repeats together."""
        gold, times = self.gold, len(repeats)
        parts = gold.truth, gold.low_rated, gold.weights, gold.groups.codes
        truth, low_rated, weights, codes = (np.tile(part, times) for part in parts)
        pooled = Gold(truth, low_rated, weights, Groups(codes, gold.groups.unit))
        scores = np.hstack([repeat.probabilities for repeat in repeats])
        return [
            {"name": name, **estimates(measure(pooled, Prediction(name, row >= THRESHOLD, row)))}
            for name, row in zip(ROWS, scores, strict=True)
        ]


def require_enough(gold: Gold, source: str) -> None:
    """Every fold must have something to test, and leave both classes to train on."""
    codes = gold.groups.codes
    sarcastic, plain = (len(np.unique(codes[rows])) for rows in (gold.truth, ~gold.truth))
    if min(sarcastic, plain) < FOLDS:
        raise InputError(
            f"{source}: {FOLDS}-fold cross-validation needs sarcastic sentences (label 3 to 5) in"
            f" {FOLDS} or more {gold.groups.unit}, and the others too. They are in {sarcastic:,}"
            f" and {plain:,}."
        )


def _mask(kept: list[bool]) -> pa.Array:
    return pa.array(kept, pa.bool_())
