"""What `hybrid` learns from: the labels, the stars, and `deep`'s scores on unlabelled sentences."""

from collections import Counter
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pyarrow as pa

from sasi_core.examples import TARGETS, Examples
from sasi_core.models.base.contents import Contents
from sasi_core.models.base.signals import SignalModel, logistic
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.patterns.enrichment import enrich
from sasi_core.patterns.parameters import Parameters
from sasi_core.patterns.phrases import PatternIndex
from sasi_core.patterns.selection import families_of_matches, select
from sasi_core.patterns.word_classes import WordClasses, count_words
from sasi_core.text.sentences import chunks, prepare, split_reviews

VIEWS = ("ngrams", "windows", "patterns", "punctuation")
SIGNALS = ["sarcastic", "marked", "pleased"]
WEIGHTS = [f"{name}_weight" for name in SIGNALS]
STARRED_SENTENCES, TAUGHT_SENTENCES = 60_000, 40_000


def stages(reviews: pd.DataFrame, sentences: pd.DataFrame) -> dict:
    """SASI's own stages on the training families, and the counts of all tokens."""
    corpus = pa.Table.from_pandas(reviews.query("part == 'train'"))
    counts: Counter[str] = Counter()
    for part in chunks(corpus):
        counts.update(
            dict(zip(*count_words(split_reviews(part)).to_pydict().values(), strict=True))
        )
    total = counts.total()
    classes = WordClasses({word: round(1e6 * n / total, 2) for word, n in counts.items()})
    mined = corpora.mined(sentences)
    labelled = pd.concat([corpora.seed(), mined[mined.label > 2], mined[mined.label == 1][::8]])
    seed = Examples(pa.Table.from_pandas(labelled[["text", "label", "family_id"]]))
    limits = Parameters(max_hits=5)

    def in_corpus(patterns: list[str]) -> dict[int, set[str]]:
        found = split_reviews(corpus)
        families = corpus["family_id"].take(found.row_of)
        return families_of_matches(PatternIndex(patterns, classes), found.tokens, families, 2)

    patterns = select(enrich(seed, corpus, limits), classes, limits, in_corpus)
    counts.update(dict.fromkeys(classes.symbols[1:], total))
    return {"patterns": patterns, "word_classes": classes.to_json(), "counts": counts}


def rows(data: Path, sentences: pd.DataFrame, taught: pd.DataFrame | None) -> pd.DataFrame:
    """`taught` is corpus sentences with the teacher's two logits, `z0` and `z1`."""
    marked = corpora.marked(data).query("not held_out")
    inside = marked.label == 5
    mined, parodies = corpora.mined(sentences), corpora.written("parodies")
    seed = pd.concat([corpora.seed(), corpora.written("contrasts")])
    train = sentences.query("part == 'train' and rating != 3")
    starred = train.groupby(train.rating > 3).sample(STARRED_SENTENCES // 2, random_state=0)
    parts = [
        marked.assign(
            sarcastic=0.0, sarcastic_weight=~inside * 0.5, marked=inside * 1.0, marked_weight=1
        ),
        corpora.beside_passages(data).assign(marked=0.75, marked_weight=0.4),
        parodies.assign(marked=TARGETS[parodies.label], marked_weight=0.6),
        mined.assign(sarcastic=TARGETS[mined.label], sarcastic_weight=1.5),
        seed.assign(sarcastic=TARGETS[seed.label], sarcastic_weight=1.5),
        # Sarcasm is rare enough that an unread sentence is a fair example of its absence.
        starred.assign(sarcastic=0.01, sarcastic_weight=0.3, pleased_weight=0.5),
    ]
    if taught is not None:
        soft = {"sarcastic": logistic(taught.z0), "marked": logistic(taught.z1)}
        parts.append(taught.assign(**soft, sarcastic_weight=1.0, marked_weight=1.0))
    table = pd.concat(parts, ignore_index=True)
    table["pleased"] = (table.rating > 3) * 1.0
    table[SIGNALS + WEIGHTS] = table[SIGNALS + WEIGHTS].astype(float).fillna(0)
    # Half go untagged, as the model must also do without a product's names.
    table.loc[::2, "product_title"] = None
    return table


def fit(table: pd.DataFrame, found: dict, left_out: tuple[str, ...] = ()) -> Contents:
    """A `hybrid` that is not calibrated yet."""
    import student

    index = PatternIndex(found["patterns"], WordClasses(**found["word_classes"]))
    pupil = student.Student(*student.word_vectors(found["counts"]), index, len(found["patterns"]))
    sentences = prepare(pa.Table.from_pandas(table[["text", "product_title", "category"]]))
    targets, importance = (table[names].to_numpy(np.float32) for names in (SIGNALS, WEIGHTS))
    arrays = pupil.fit(sentences, targets, importance, tuple(v for v in VIEWS if v not in left_out))
    fitted = {name: found[name] for name in ("patterns", "word_classes")}
    return Contents("hybrid", {"threshold": 0.5}, fitted, arrays)


def for_the_teacher(sentences: pd.DataFrame, first: Contents) -> pd.DataFrame:
    """The teacher is slow, so it reads what a first student suspects, and a random draw."""
    pool = sentences.query("part == 'train'").drop_duplicates("hash")
    pool = pool[(pool.rating <= 3) | (pool.corpus == "mixed") | (pool.index % 8 == 0)]
    pool = pool.assign(suspicion=signals_of(HybridModel(first), pool)[:, :2].mean(axis=1))
    draws = [
        pool.nlargest(TAUGHT_SENTENCES // 2, "suspicion"),
        pool[pool.corpus == "mixed"].sample(TAUGHT_SENTENCES // 2, random_state=0),
        pool.sample(TAUGHT_SENTENCES // 4, random_state=0),
    ]
    return pd.concat(draws).drop_duplicates("hash").sample(TAUGHT_SENTENCES, random_state=0)


def signals_of(model: SignalModel, table: pd.DataFrame) -> np.ndarray:
    rows = pa.Table.from_pandas(table.filter(["text", "product_title", "category"]))
    return np.vstack([model.signals(prepare(part)) for part in chunks(rows)])
