"""Labelled sentences to train on."""

import hashlib
from functools import cached_property
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sasi_core.errors import InputError
from sasi_core.schema import NAME_COLUMNS
from sasi_core.text.sentences import Sentences, prepare
from sasi_core.text.tokens import Tokens

EXAMPLE = pa.schema(
    [
        ("text", pa.string()),
        ("label", pa.int64()),
        ("is_title", pa.bool_()),
        ("following", pa.string()),  # the review's next sentence, where it is known
        *((name, pa.string()) for name in ("family_id", *NAME_COLUMNS)),
    ]
)

# What a label means to a model that predicts a probability, indexed by label. Three and up is
# sarcastic, as in the paper; the middle labels are soft.
TARGETS = np.array([np.nan, 0.0, 0.2, 0.7, 0.9, 1.0])


class Examples:
    """Rows of `EXAMPLE`; only `text` and `label` are needed.

    They are kept in the order of their hashes, which no file order changes and which favours no
    label when neighbours tie. With `context`, patterns run on into the following sentence.
    """

    def __init__(self, rows: pa.Table, *, context: bool = False) -> None:
        columns = [
            rows[field.name].cast(field.type)
            if field.name in rows.column_names
            else pa.nulls(len(rows), field.type)
            for field in EXAMPLE
        ]
        table = pa.Table.from_arrays(columns, schema=EXAMPLE)
        hashes = [hashlib.sha256(repr(row).encode()).digest() for row in table.to_pylist()]
        self.table = table.take(pc.sort_indices(pa.array(hashes, pa.binary())))
        self.context = context
        self.labels: np.ndarray = self.table["label"].to_numpy()
        self.families: list[str | None] = self.table["family_id"].to_pylist()

    def __len__(self) -> int:
        return len(self.labels)

    def plus(self, rows: pa.Table) -> "Examples":
        return Examples(pa.concat_tables([self.table, rows]), context=self.context)

    @cached_property
    def sentences(self) -> Sentences:
        return prepare(self.table)

    @cached_property
    def _in_context(self) -> Sentences:
        if not self.context:
            return self.sentences
        both = (self.table[name].fill_null("") for name in ("text", "following"))
        return prepare(self.table.set_column(0, "text", pc.binary_join_element_wise(*both, " ")))

    @property
    def tokens(self) -> Tokens:
        """What patterns are extracted from and matched against."""
        return self._in_context.tokens

    def token_lists(self) -> list[list[str]]:
        return self.tokens.to_lists(self._in_context.texts)

    def require_both_classes(self, source: str) -> None:
        sarcastic = int((self.labels >= 3).sum())
        if sarcastic in (0, len(self)):
            raise InputError(
                f"{source}: a seed needs both sarcastic sentences (label 3 to 5) and others"
                f" (1 or 2), but {sarcastic:,} of its {len(self):,} are sarcastic"
            )


def bundled_seed() -> pa.Table:
    """The model-written, model-labelled sentences that ship with the package."""
    parts = sorted(files("sasi_core").joinpath("data/seed").iterdir(), key=lambda part: part.name)
    rows = [line.split("\t") for p in parts for line in p.read_text("utf-8").splitlines()[1:]]
    return pa.table({"text": [text for _, text in rows], "label": [int(n) for n, _ in rows]})
