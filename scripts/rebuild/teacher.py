"""The network's logits for any texts, each worked out once and kept in the work folder."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from sasi_core.models.deep import base, graph, runtime

_CHECKPOINT_EVERY = 2000


class Teacher:
    def __init__(self, checkpoint: Path) -> None:
        self.adapter, self._path = dict(np.load(checkpoint)), checkpoint.with_suffix(".parquet")
        empty = pd.DataFrame(columns=["z0", "z1"], dtype=float)
        self._known = pd.read_parquet(self._path) if self._path.exists() else empty

    @cached_property
    def _encoder(self) -> runtime.Encoder:
        tokenizer = base.locate(base.TOKENIZER, None).read_text("utf-8")
        return runtime.Encoder(graph.build(base.load_weights(None), self.adapter), tokenizer)

    def logits(self, texts: list[str]) -> np.ndarray:
        missing = [text for text in dict.fromkeys(texts) if text not in self._known.index]
        for start in range(0, len(missing), _CHECKPOINT_EVERY):
            some = missing[start : start + _CHECKPOINT_EVERY]
            fresh = pd.DataFrame(self._encoder.logits(some), some, self._known.columns)
            self._known = pd.concat([self._known, fresh])
            self._known.to_parquet(self._path.with_suffix(".new"))
            self._path.with_suffix(".new").replace(self._path)
            print(f"teacher: {start + len(some):,} of {len(missing):,}", flush=True)
        return self._known.loc[texts].to_numpy()
