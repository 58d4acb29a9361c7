"""A further round of labels, on the unread reviews that a model suspects most.

    python scripts/rebuild/labelling_round.py write DATA SHEETS [--sentences N] [--model M]
    python scripts/rebuild/labelling_round.py collect DATA SHEETS

Between the two, a model reads each sheet under DATA/traffic/GUIDE.md and writes its answer.
"""

import argparse
from pathlib import Path

import corpora
import labels
import pandas as pd
import sheets

from sasi_core import load_model

# So many reviews that already have labels are mixed in, unmarked, to check the reader against.
CHECK_SHARE = 0.04
MOST_OF_ONE_CORPUS = 0.2


def write(data: Path, folder: Path, sentences: int, model: str) -> None:
    reviews, done = labels.open_to_training(data, corpora.reviews(data)), labels.read_reviews(data)
    unread = reviews[~reviews.index.isin(done.index)]
    scored = load_model(model).score_reviews(corpora.as_table(unread))["sentences"].to_pandas()
    sizes = scored.map(len).to_numpy()
    expected = scored.map(lambda found: sum(each["probability"] for each in found)).to_numpy()
    ranked = unread.assign(size=sizes, worth=expected / (sizes + 3)).sort_values("worth")[::-1]
    ranked = ranked[ranked.groupby("corpus")["size"].cumsum() <= MOST_OF_ONE_CORPUS * sentences]
    chosen = ranked[ranked["size"].cumsum() <= sentences]
    known = reviews[reviews.index.isin(done.query("round == 0").index)]
    checks = known.sample(round(CHECK_SHARE * len(chosen)), random_state=len(done))
    mixed = pd.concat([chosen.assign(draw="suspect"), checks.assign(draw="check")])
    written = sheets.write(corpora.sentences(mixed.sample(frac=1, random_state=0)), folder)
    print(f"{len(written)} sheets in {folder}")


def collect(data: Path, folder: Path) -> None:
    read = pd.concat(sheets.read(answer) for answer in sorted(folder.glob("*.answer")))
    checked = read.query("draw == 'check'").merge(labels.traffic(data), on=["review_key", "hash"])
    first, second = checked.kind_y.notna(), checked.kind_x.notna()
    agreement = 2 * (first & second).sum() / (first.sum() + second.sum())
    print(f"F1 against the earlier reading: {agreement:.2f}")
    number = labels.read_reviews(data)["round"].max() + 1
    labels.add(read.query("draw != 'check'").assign(round=number))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "collect"])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=80_000)
    parser.add_argument("--model", default="hybrid")
    given = parser.parse_args()
    if given.step == "write":
        write(given.data, given.folder, given.sentences, given.model)
    else:
        collect(given.data, given.folder)
