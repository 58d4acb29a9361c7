"""`sasi label`: from scored sentences to a sheet."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sasi_core.errors import InputError
from sasi_core.text.sentences import prepare
from sasi_core.text.tokens import TAG
from sasi_jobs.counts.reviews import scored_only
from sasi_jobs.labelling import drawing
from sasi_jobs.labelling.context import with_products, with_reviews
from sasi_jobs.labelling.sheet import write_sentences
from sasi_jobs.results import LabelResult
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.transform import in_chunks, with_names


def label(
    source: str,
    sentences: DataFrame,
    products: DataFrame,
    out: str,
    *,
    draw: str,
    size: int,
    skipped: Sequence[str] = (),
    salt: str = "",
) -> LabelResult:
    """Write the sheet of a `teach` or `paper` draw of all but the `skipped` texts."""
    sentences = scored_only(sentences)
    with progress.stage("Drawing sentences", sentences.sparkSession):
        rows = _draw(drawing.candidates(sentences, salt, skipped), products, draw, size)
        if not rows:
            raise InputError(f"{source}: {_why_empty(draw, bool(skipped))}.")
        rows = with_products(with_reviews(rows, sentences), products)
    write_sentences(rows, out, draw)
    flagged = sum(row["is_sarcastic"] for row in rows)
    if len(rows) < size:
        progress.warn(f"only {len(rows):,} sentences could be drawn, not {size:,}.")
    if not flagged:
        progress.warn("none of the sentences to draw from is flagged.")
    return {"out": out, "draw": draw, "sentences": len(rows), "flagged": flagged}


def _draw(sentences: DataFrame, products: DataFrame, draw: str, size: int) -> list[dict]:
    if draw == "teach":
        return drawing.draw_for_teaching(sentences, size)
    negative = sentences.where(F.col("rating") <= 3)
    return drawing.draw_as_the_paper(_naming_an_entity(with_names(negative, products)), size)


def _naming_an_entity(sentences: DataFrame) -> DataFrame:
    """The sentences that get a [product], [company], [title] or [author] tag."""

    def keep(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in in_chunks(batches):
            tokens = prepare(rows).tokens
            tags_before = np.append(0, np.cumsum(tokens.kinds == TAG))[tokens.offsets]
            yield from rows.filter(np.diff(tags_before) > 0).to_batches()

    return sentences.mapInArrow(keep, sentences.schema)


def _why_empty(draw: str, skipping: bool) -> str:
    if draw == "paper":
        return (
            "no sentence of a 1-3-star review names its product. The paper's draw needs ratings"
            " and product names (score with --products); --audit needs neither"
        )
    return "no scored sentence is left after --skip" if skipping else "there is no scored sentence"
