"""Rebuilds the three shipped models from a data folder, and prints the model card's figures.

    python scripts/rebuild/build.py DATA WORK [--ablations]

Needs the `deep` extra and PyTorch, and about 80 minutes of one core. Every long step leaves a
checkpoint in WORK, so the same command goes on where it stopped.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import adapter
import corpora
import distillation
import numpy as np
import pandas as pd
import words
from measures import HeldOut
from teacher import Teacher

from sasi_core.models.base.contents import ARRAYS, MANIFEST, Contents
from sasi_core.models.deep import base
from sasi_core.models.deep.model import assemble, blended
from sasi_core.models.hybrid.model import HybridModel
from sasi_core.models.loading import SHIPPED
from sasi_core.text.sentences import Sentences

PRECISION = {"hybrid": 0.52, "deep": 0.75}
HYBRID_SHARE = 0.35
PROVENANCE = {"built_by": "scripts/rebuild/build.py", "model_card": "docs/model-card.md"}


def save(contents: Contents, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.to_files().items():
        (folder / name).write_bytes(content)


def kept(folder: Path, make: Callable[[], Contents | None]) -> Contents:
    """The model in `folder`, which `make` returns or writes if it is not there yet."""
    if not (folder / MANIFEST).exists() and (made := make()):
        save(made, folder)
    files = {name: (folder / name).read_bytes() for name in (MANIFEST, ARRAYS)}
    return Contents.from_files(files, str(folder))


def train_paper(data: Path, out: Path) -> None:
    reviews = [data / name / "reviews.parquet" for name in ("electronics", "mixed")]
    options = ["--products", data / "electronics" / "products.csv", "--method", "paper"]
    subprocess.run(
        [sys.executable, "-m", "sasi_jobs", "train", *reviews, *options, "--out", out], check=True
    )


def main(data: Path, work: Path, ablations: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    reviews = corpora.reviews(data)
    common = words.common_words(reviews.text.dropna())
    (corpora.SEED.parent / "common_words.txt").write_text("\n".join(common) + "\n")
    sentences = corpora.sentences(reviews)
    save(kept(work / "paper", lambda: train_paper(data, work / "paper")), SHIPPED / "paper")

    teacher = Teacher(adapter.train(data, sentences, work))
    if not (work / "stages.json").exists():
        (work / "stages.json").write_text(json.dumps(distillation.stages(reviews, sentences)))
    stages = json.loads((work / "stages.json").read_text())

    def student(name: str, taught: pd.DataFrame | None, *left_out: str) -> Contents:
        return kept(
            work / name,
            lambda: distillation.fit(distillation.rows(data, sentences, taught), stages, left_out),
        )

    taught = distillation.for_the_teacher(sentences, student("untaught", None))
    taught[["z0", "z1"]] = teacher.logits(list(taught.text))
    hybrid = student("taught", taught)
    quick, held_out = HybridModel(hybrid).signals, HeldOut(data, sentences)

    def deep(found: Sentences) -> np.ndarray:
        logits = teacher.logits(found.texts.to_arrow().to_pylist())
        return blended(quick(found), logits, HYBRID_SHARE)

    calibration, threshold = held_out.calibrate(quick, PRECISION["hybrid"])
    fitted = hybrid.fitted | {"calibration": calibration}
    hybrid = replace(
        hybrid, settings={"threshold": threshold}, fitted=fitted, provenance=PROVENANCE
    )
    save(hybrid, SHIPPED / "hybrid")
    deep_calibration, threshold = held_out.calibrate(deep, PRECISION["deep"])
    settings = {"threshold": threshold, "hybrid_share": HYBRID_SHARE}
    settings |= {"base": base.NAME, "base_checksum": base.checksum(None)}
    save(
        assemble(hybrid, teacher.adapter, deep_calibration, settings, PROVENANCE), SHIPPED / "deep"
    )

    for name, signals, own in (("hybrid", quick, calibration), ("deep", deep, deep_calibration)):
        print(name, held_out.sentence_figures(signals, own), held_out.review_figures(signals))
    if ablations:
        variants = {"distillation": student("untaught", None)}
        variants |= {view: student(f"no-{view}", taught, view) for view in distillation.VIEWS}
        for name, contents in variants.items():
            print(
                "without",
                name,
                held_out.sentence_figures(HybridModel(contents).signals, calibration),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ablations", action="store_true", help="also fit without each view")
    main(**vars(parser.parse_args()))
