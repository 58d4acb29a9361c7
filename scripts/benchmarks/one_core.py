"""Times each scorer beside its peer, warm, on one core, with no Spark.

Both sides of a pair score the same sentences, each once per round; the best round counts.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import commands
import corpus
import numpy as np
import pyarrow as pa
import pyarrow.csv
from sklearn.feature_extraction.text import HashingVectorizer
from threadpoolctl import threadpool_limits

from sasi_core import load_model
from sasi_core.encoder import base
from sasi_core.encoder.architecture import MINILM, OUTPUTS, ROBERTA
from sasi_core.models.base.reviews import stars_of
from sasi_core.models.cascade.model import unpacked
from sasi_core.text.sentences import split_reviews

Pair = dict[str, float]


def rates(sentences: int, **contenders: Callable[[], object]) -> Pair:
    """Sentences per CPU second. The first round, which warms up, is never the best."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(commands.ROUNDS):
        for name, job in contenders.items():
            started = time.process_time()
            job()
            seconds[name].append(time.process_time() - started)
    return {name: sentences / min(times) for name, times in seconds.items()}


def texts_of(reviews: pa.Table) -> list[str]:
    return split_reviews(reviews).texts.to_arrow().to_pylist()


def hybrid(reviews: pa.Table) -> Pair:
    model, texts = load_model("hybrid"), texts_of(reviews)
    hashing = HashingVectorizer(ngram_range=(1, 2))
    weights = np.random.default_rng(0).normal(size=hashing.n_features)
    return rates(
        len(texts),
        ours=lambda: model.score_reviews(reviews),
        peer=lambda: hashing.transform(texts) @ weights,
    )


def paper(reviews: pa.Table) -> Pair:
    model = load_model("paper")
    training = model.contents.arrays["vectors"].astype(np.float32)
    lengths, k = (training**2).sum(axis=1), model.contents.settings["neighbours"]

    def full_matrix() -> None:
        """Spared the test for a shared pattern and the breaking of ties, which ours does."""
        for vectors in model.vectors(split_reviews(reviews)):
            distances = (-2 * vectors.astype(np.float32)) @ training.T
            distances += lengths
            model.vote(np.argpartition(distances, k, axis=1)[:, :k])

    return rates(
        len(texts_of(reviews)), ours=lambda: model.score_reviews(reviews), peer=full_matrix
    )


def paper_reference(reviews: pa.Table) -> Pair:
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    from reference_sasi import Scorer

    model, texts = load_model("paper"), texts_of(reviews)
    plain = Scorer(model)
    return rates(
        len(texts),
        ours=lambda: model.score_sentences(texts),
        peer=lambda: [*map(plain.score, texts)],
    )


def deep(reviews: pa.Table) -> Pair:
    """The peer has the adapter merged in, and batches of 32 sorted by length."""
    import torch

    from sasi_core.encoder.finetuning import TrainableNetwork

    torch.set_num_threads(1)
    model, sentences = load_model("deep"), split_reviews(reviews)
    weights, adapter = base.load_weights(None), model.learnt
    for name in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
        weights[f"{name}.weight"] += adapter[f"{name}.up"].astype("f4") @ adapter[f"{name}.down"]
    head = {name: adapter[name] for name in ("head.weight", "head.bias")}
    network = TrainableNetwork(ROBERTA.under(adapter), weights, head)

    def in_pytorch() -> None:
        passages = model.passages(sentences, np.ones(len(sentences), bool))
        by_length = sorted(passages, key=lambda passage: len(passage.ids))
        with torch.inference_mode():
            for start in range(0, len(by_length), 32):
                network(by_length[start : start + 32])

    return rates(len(sentences), ours=lambda: model.score_reviews(reviews), peer=in_pytorch)


def network(reviews: pa.Table) -> Pair:
    """`cascade`'s encoder on the passages that pass its screen. The peer takes batches of 32."""
    import tokenizers
    import torch
    import transformers

    torch.set_num_threads(1)
    model, sentences = load_model("cascade"), split_reviews(reviews)
    sent = model.screened(model.hybrid.predict(sentences, stars_of(reviews)).probability)
    weights, definition = unpacked(model.learnt)
    tokenizer = tokenizers.Tokenizer.from_str(definition.decode())
    shape = {"hidden_size": 384, "intermediate_size": 1536, "num_labels": len(OUTPUTS)}
    shape |= {"num_hidden_layers": MINILM.layers, "num_attention_heads": MINILM.heads}
    peer = transformers.BertForSequenceClassification(transformers.BertConfig(**shape)).eval()
    named = {f"encoder.layer.{n}" if n[0].isdigit() else n: w for n, w in weights.items()}
    peer.bert.load_state_dict({n: torch.tensor(w) for n, w in named.items()}, strict=False)
    pipeline = transformers.pipeline(
        "text-classification",
        peer,
        tokenizer=transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, pad_token="[PAD]"
        ),
        batch_size=32,
    )
    texts = [
        tokenizer.decode(passage.ids[1:-1], False) for passage in model.passages(sentences, sent)
    ]
    return rates(
        len(texts),
        ours=lambda: model.logits(sentences, sent),
        peer=lambda: pipeline(texts),
        peer_sorted=lambda: pipeline(sorted(texts, key=len)),
    )


def cascade(reviews: pa.Table) -> Pair:
    """`deep` gets a hundredth of the reviews, so that the two take about as long."""
    found = {}
    for side, name, part in (("ours", "cascade", reviews), ("peer", "deep", reviews[::100])):
        score = partial(load_model(name).score_reviews, part)
        found |= rates(len(texts_of(part)), **{side: score})
    return found


def compare(data: Path = corpus.DATA) -> dict[str, Pair]:
    reviews = corpus.read_reviews(data)
    products = pyarrow.csv.read_csv(data / "products.csv").select(["product_id", "product_title"])
    reviews = reviews.join(products, "product_id", use_threads=False)
    # Slower pairs get an evenly spread part of the corpus.
    steps = {cascade: 80, hybrid: 8, paper: 80, paper_reference: 10_000}
    if find_spec("torch"):
        steps[deep] = 10_000
    if find_spec("transformers"):
        steps[network] = 100
    with threadpool_limits(1):
        return {pair.__name__: pair(reviews[::step]) for pair, step in steps.items()}
