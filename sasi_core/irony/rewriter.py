"""The learnt rewriter: an edit tagger (Malmi and others, 2019) over an adapted RoBERTa.

Each word's edit is chosen in the light of the edits before it, so that "love" becomes "hate" or
"don't love", and never both. It can add only phrases from a fixed list, and so no facts.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from sasi_core.encoder import base
from sasi_core.encoder.architecture import Weights
from sasi_core.encoder.passages import MAX_TOKENS, Passage, Tokenizer
from sasi_core.encoder.runtime import TOKENIZER, Encoder
from sasi_core.irony.edits import KEEP, UNCHANGED, Edit, Sentence
from sasi_core.irony.tables import FOLDER

WEIGHTS = FOLDER / "rewriter.npz"
PREFIX = "rewriter-"  # of its encoder's files
# What the first outputs say of the whole sentence.
VERDICTS = ("can be rewritten", "ironic, but no small edit says it", "meant as written")
# The list of edits opens with these. The second stands for all that are too rare to learn.
FIRST_EDITS = (UNCHANGED, Edit("rare"))
FARTHEST = 8
_BEFORE, _AFTER, _BEAM = 12, 10, 5


class Rewrite(NamedTuple):
    text: str
    chance: float  # of these very edits, if the sentence can be rewritten


def passage(tokenizer: Tokenizer, sentence: Sentence, before: str, after: str) -> Passage | None:
    """Its spans are each word, the end, and the whole sentence. None if empty or too long."""
    ids, spans = [tokenizer.opening], []
    if before:
        ids += [*tokenizer(before)[-_BEFORE:], tokenizer.closing]
    for pieces in (*map(tokenizer, sentence.forms), [tokenizer.closing]):
        spans.append((len(ids), len(ids) + len(pieces)))
        ids += pieces
    spans.append((spans[0][0], len(ids)))
    if after:
        ids += tokenizer(after)[:_AFTER]
    return (
        Passage(ids, range(len(spans)), spans)
        if sentence.forms and len(ids) <= MAX_TOKENS
        else None
    )


def edit_logits(
    weights: Mapping[str, Any], words: Any, previous: Any, last: Any, since: Any
) -> Any:
    """From the `previous` word's edit, the `last` change, and how many words have passed `since`.

    It takes NumPy's arrays and PyTorch's, so that training and use share it.
    """
    earlier = weights["previous"][previous] + weights["last"][last] + weights["since"][since]
    return (words + earlier).clip(min=0) @ weights["edits.weight"].T + weights["edits.bias"]


def shipped_weights() -> Weights:
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        return dict(stored)


@cache
def runtime_files(base_folder: str | None) -> dict[str, bytes]:
    """The driver builds the graph, so executors need neither the base network nor a network."""
    learnt = shipped_weights()
    adapter = {name: values for name, values in learnt.items() if values.dtype.kind == "f"}
    files = base.adapted(adapter, base_folder, str(learnt["base_checksum"]))
    return {PREFIX + name: content for name, content in files.items()}


class Rewriter:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._encoder = Encoder(files, PREFIX)
        self._tokenizer = Tokenizer(files[PREFIX + TOKENIZER].decode())
        learnt = shipped_weights()
        # Those of a numbered layer are in the graph.
        own = (n for n, v in learnt.items() if v.dtype.kind == "f" and not n[0].isdigit())
        self._weights = {name: learnt[name].astype(np.float32) for name in own}
        self._edits = [Edit(*row) for row in learnt["edit_list"].tolist()]
        self._loses_word = np.array([edit.action != KEEP for edit in self._edits])

    def rewrites(
        self, text: str, before: str, after: str, least: float = 0
    ) -> tuple[np.ndarray, list[Rewrite]]:
        """The chances of the VERDICTS and, if the first is at `least`, the rewrites, best first."""
        sentence, weights = Sentence(text), self._weights
        if not (read := passage(self._tokenizer, sentence, before, after)):
            return np.array([0.0, 1.0, 0.0]), []
        vectors = np.array([vector for _, vector in self._encoder.vectors([read])], np.float32)
        heads = vectors @ weights["head.weight"].T + weights["head.bias"]
        verdicts = softmax(weights["verdicts"] @ heads[-1])
        chances: dict[str, float] = {}
        for path, chance in self._search(sentence, heads[:-1]) if verdicts[0] >= least else ():
            edited = sentence.edited([self._edits[number] for number in path])
            chances[edited] = chances.get(edited, 0) + chance
        return verdicts, sorted(map(Rewrite._make, chances.items()), key=lambda each: -each.chance)

    def _search(self, sentence: Sentence, words: np.ndarray) -> list[tuple[Any, float]]:
        """A beam search. A forbidden edit keeps its share of the chance, which lowers the rest."""
        paths, totals = np.zeros((1, 1), int), np.zeros(1)
        last, since = np.zeros(1, int), np.zeros(1, int)
        for place, word in enumerate(words):
            logits = edit_logits(self._weights, word, paths[:, -1], last, since)
            scores = totals[:, None] + log_softmax(logits, axis=1)
            scores[:, 1] = -np.inf
            if place == len(sentence.forms) or sentence.is_fact(place):
                scores[:, self._loses_word] = -np.inf
            best = np.argpartition(-scores, _BEAM, axis=None)[:_BEAM]
            rows, edits = np.unravel_index(best, scores.shape)
            paths, totals = np.column_stack([paths[rows], edits]), scores[rows, edits]
            last = np.where(edits, edits, last[rows])
            since = np.where(edits, 0, np.minimum(since[rows] + 1, FARTHEST))
        return [(path[1:], np.exp(total)) for path, total in zip(paths, totals, strict=True)]
