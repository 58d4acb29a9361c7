"""Where a lake stands. Takes no lock and writes nothing."""

import json
from typing import Any

from pyspark.sql import functions as F

from sasi_jobs.counts.days import DayRange
from sasi_jobs.counts.reviews import scored_only
from sasi_jobs.lake.alerts import find_warnings
from sasi_jobs.lake.job import unrecorded_rows
from sasi_jobs.lake.night.judge import waiting
from sasi_jobs.lake.night.score import due_for
from sasi_jobs.lake.tables.history import History
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.manifest import Backfill
from sasi_jobs.scoring.judge.asking import needed
from sasi_jobs.scoring.judge.pending import passages

RUNS_SHOWN = 10
_UNDOING = "An undo has not ended. If it was stopped, the next job that writes finishes it."


def status(lake: Lake) -> dict[str, Any]:
    runs, models = _runs(lake), _models(lake)
    return {
        "lake": lake.uri,
        "format_version": lake.manifest.format_version,
        "reviews": lake.reviews.read().count(),
        "models": models,
        "judge": _judge(lake),
        "backfills": [_progress(lake, task) for task in lake.manifest.backfills],
        "runs": [run | {"settings": json.loads(run["settings"])} for run in runs[:RUNS_SHOWN]],
        "warnings": find_warnings(runs) + [_UNDOING] * bool(lake.manifest.undoing),
    }


def _runs(lake: Lake) -> list[dict[str, Any]]:
    """The latest first, with those that have not reached the table."""
    history = History(lake)
    unrecorded = unrecorded_rows(lake, history)
    if unrecorded and lake.is_being_written():
        unrecorded[-1]["outcome"] = "running"
    runs = sorted([*unrecorded, *history.runs], key=lambda run: run["run_id"], reverse=True)
    return [{name: value for name, value in run.items() if name != "state"} for run in runs]


def _models(lake: Lake) -> list[dict[str, Any]]:
    """Every scoring that the lake has used, and so every model that it can go back to."""
    names = ("reviews", "sentences", "sarcastic_sentences")
    totals = (F.count("*"), F.sum("summary.sentences"), F.sum("summary.sarcastic_sentences"))
    rows = scored_only(lake.scores.read()).groupBy("scoring_id").agg(*totals).collect()
    held = {scoring_id: values for scoring_id, *values in rows}
    return [
        {
            **lake.manifest.describe(scoring_id),
            "is_current": scoring_id == lake.manifest.current,
            **dict(zip(names, held.get(scoring_id, (0, 0, 0)), strict=True)),
        }
        for scoring_id in reversed(lake.manifest.scorings)
    ]


def _judge(lake: Lake) -> dict[str, Any] | None:
    if not (model := lake.manifest.judge):
        return None
    need = needed(passages(waiting(lake, model)), lake.verdicts)
    figures = {"pending": need["pending"] + need["reused"], "tokens": need["tokens"]}
    return {"model": model, "url": lake.manifest.judge_url, **figures}


def _progress(lake: Lake, task: Backfill) -> dict[str, Any]:
    return {
        "model_id": lake.manifest.scorings[task.scoring_id].model_id,
        "scoring_id": task.scoring_id,
        "from": task.start,
        "to": task.end,
        "left": due_for(lake, task.scoring_id, DayRange(task.start, task.end).holds()).count(),
    }
