"""What the models are taught of each training sentence. NaN is a target that is not known."""

from pathlib import Path

import corpora
import labels
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from sasi_core.irony.sentiment import polarity
from sasi_core.models.base import ngrams
from sasi_core.text.sentences import prepare

# Sarcasm is so rare in glad reviews of these trades, and in any review of a drug, that an unread
# one shows its absence.
_EARNEST_CORPORA = ("electronics", "hotels", "trustpilot", "mixed", "beauty", "drugs", "healthcare")
_UNREAD_REVIEWS = 1500
_TEACHER_SHARE = 0.7
_TAGS = ("/s", "/s", "/s", "(sarcasm)", "/sarcasm", "</sarcasm>", "#sarcasm")
_FACES, _SMILES = ("🙄", "😒"), ("😊", "😍", "👍", ":)", "")
_KEPT = ["source", "corpus", "review_key", "position", "text", "rating", "product_title"]
_KEPT += ["category", "sarcastic", "ironic_passage", "irony"]


def _from_kinds(table: pd.DataFrame) -> pd.DataFrame:
    irony = table.kind.map({"irony": 1.0, "snark": 0.0})
    return table.assign(sarcastic=irony.notna() * 1.0, irony=irony)


def _filatova(data: Path) -> pd.DataFrame:
    """Workers marked whole paragraphs, so a marked sentence need not itself be sarcastic."""
    reviews = labels.filatova_reviews(data).query("part == 'train'")
    table = corpora.sentences(reviews.rename(columns={"sarcastic": "ironic"}))
    marked = labels.filatova_sentences(data).query("label == 5").text.map(corpora.sentence_hash)
    return table.assign(
        sarcastic=np.where(table.ironic, np.nan, 0),
        ironic_passage=table.ironic * np.where(table.hash.isin(marked), 1, 0.75),
    )


def _suspicion(table: pd.DataFrame) -> np.ndarray:
    """An n-gram model's probability, out of fold. It tells hard sincere sentences from easy."""
    tokens = prepare(pa.table({"text": table.text})).tokens
    buckets, offsets = ngrams.buckets(tokens)
    values = np.repeat(ngrams.scales(tokens), np.diff(offsets))
    features = sparse.csr_matrix((values, buckets, offsets), (len(table), 1 << ngrams.BITS))
    features.sum_duplicates()
    regression = LogisticRegression(C=0.5, solver="liblinear", dual=True, tol=0.1, random_state=0)
    folds = GroupKFold(3).split(features, groups=table.review_key)
    truth = table.sarcastic == 1
    return cross_val_predict(regression, features, truth, cv=folds, method="predict_proba")[:, 1]


def training_sentences(data: Path, reviews: pd.DataFrame) -> pd.DataFrame:
    train = labels.open_to_training(data, reviews)
    whole = _from_kinds(labels.whole_reviews(data, train))
    # Crowd workers mark snark too. Whether they would mark a plain complaint is not known.
    whole["ironic_passage"] = whole.sarcastic.where((whole.sarcastic == 1) | (whole.rating > 3))
    glad = train[
        train.corpus.isin(_EARNEST_CORPORA) & ((train.rating > 3) | (train.corpus == "drugs"))
    ]
    unread = glad.sample(frac=1, random_state=0).groupby("corpus").head(_UNREAD_REVIEWS)
    unread = corpora.sentences(unread[~unread.index.isin(whole.review_key)])
    singles = _from_kinds(labels.singles(reviews))
    parts = [
        whole.assign(source="whole"),
        singles[~singles.hash.isin(whole.hash)].assign(source="single"),
        _from_kinds(labels.written()).eval("ironic_passage = sarcastic"),
        unread.assign(source="unread", sarcastic=0.0, ironic_passage=0.0),
        _filatova(data).assign(source="filatova"),
    ]
    table = pd.concat((part.filter(_KEPT) for part in parts), ignore_index=True)
    return table.assign(
        passage_weight=table.source.map({"filatova": 1, "written": 0.3, "twin": 0.1}).fillna(0.04),
        suspicion=_suspicion(table),
    )


def outside_reviews(data: Path) -> pd.DataFrame:
    """Sarcasm in debates, on Reddit and in tweets."""
    table = pd.concat(map(pd.read_csv, sorted((data / "other_labels").glob("*.csv"))))
    table = table[table.text.str.len() < 250].drop_duplicates("text")
    found = {"text": table.text, "review_key": table.text, "sarcastic": table.label}
    return pd.DataFrame(found).assign(source="other", position=1, suspicion=1, passage_weight=0)


def marked(table: pd.DataFrame) -> pd.DataFrame:
    """Writers' own marks of sarcasm are rare in the corpora, so they are put after plain lines.
    Praise becomes irony, while a complaint with rolling eyes is still meant."""
    is_short = table.text.str.len().between(10, 70)
    plain = table[(table.sarcastic == 0) & is_short & table.source.isin(["whole", "unread"])]
    plain = plain.drop_duplicates("text").sample(60_000, random_state=0)
    tone = polarity(pa.array(plain.text))
    praise = plain[(plain.rating == 5) & (tone > 0.4)]
    sides = (
        (praise, 2000, _TAGS + _FACES * 2, 1.0),
        (plain[(plain.rating == 1) & (tone <= 0)], 1000, _FACES, 0.0),
        (praise, 1000, _SMILES, 0.0),
    )
    found = []
    for lines, size, marks, sarcastic in sides:
        texts = lines.text.sample(size, random_state=len(found)) + " " + np.resize(marks, size)
        found.append(pd.DataFrame({"text": texts, "sarcastic": sarcastic}))
    return pd.concat(found, ignore_index=True).assign(source="marked", passage_weight=0.0)


def softened(table: pd.DataFrame, read: pd.DataFrame) -> pd.DataFrame:
    """The labels, each mixed with the teacher's probability, and all else that the teacher read."""
    key = ["review_key", "position"]
    read = read.set_index(key)
    said = table.join(read.sarcastic.rename("said"), on=key).said
    mixed = table.sarcastic * (1 - _TEACHER_SHARE) + said * _TEACHER_SHARE
    others = read[~read.index.isin(table.set_index(key).index)].reset_index().filter(_KEPT)
    others = others.assign(source="teacher", passage_weight=0.04)
    others["irony"] = others.irony.where(others.sarcastic > 0.3)
    return pd.concat([table.assign(sarcastic=mixed.fillna(table.sarcastic)), others])


def kept(data: Path, reviews: pd.DataFrame, work: Path) -> pd.DataFrame:
    """`training_sentences`, made once, so that a run that goes on meets the same lessons."""
    path = work / "targets.parquet"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        training_sentences(data, reviews).to_parquet(path)
    return pd.read_parquet(path)
