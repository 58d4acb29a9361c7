"""The models that a lake keeps, and which of them a job scores with."""

from os import PathLike
from typing import Any

from sasi_core.models.base.model import Model
from sasi_jobs.io import storage
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.manifest import Scoring, save_scoring
from sasi_jobs.runtime import progress
from sasi_jobs.scoring.model_folders import open_model, save_model

ModelChoice = Model | str | PathLike[str] | None

_OPTIONS = {"threshold", "screen", "interpret"}


def is_chosen(lake: Lake, choice: ModelChoice) -> bool:
    """Whether the user said how to score, by a model or by an option."""
    return choice is not None or bool(_given_options(lake)) or lake.settings.judge is not None


def resolve(lake: Lake, choice: ModelChoice) -> Model:
    """The lake's judge stays, whatever the model, until another is named or it is ended."""
    named = lake.settings.judge
    return _local(lake, choice).judged_by(lake.manifest.judge if named is None else named or None)


def _local(lake: Lake, choice: ModelChoice) -> Model:
    """A name or a folder scores as it would anywhere; a stored model, as it last did here."""
    scorings = lake.manifest.scorings
    if choice is None:
        if lake.manifest.current:
            return _open_stored(lake, scorings[lake.manifest.current])
        return open_model(None, lake.settings)
    if isinstance(choice, Model):
        return choice
    if uses := [scoring for scoring in scorings.values() if scoring.model_id == choice]:
        return _open_stored(lake, uses[-1])
    return open_model(str(choice), lake.settings)


def resolve_for_run(lake: Lake, choice: ModelChoice) -> Model:
    """A scheduled `--model hybrid` must not switch models because sasi was upgraded."""
    model, current = resolve(lake, choice), lake.manifest.scorings.get(lake.manifest.current or "")
    if current is None or choice != current.method or model.model_id == current.model_id:
        return model
    held = open_model(folder(lake, current.model_id), lake.settings)
    if "built_by" not in held.contents.provenance:  # The user trained it, and now asks for ours.
        return model
    progress.note(
        f"The lake keeps {held.model_id}, which an earlier sasi shipped. "
        f"`sasi backfill --model {choice}` moves it to {model.model_id}."
    )
    return held.judged_by(model.judge)


def current(lake: Lake) -> Model:
    """Its scoring id may be new to the lake: at first, or when the text code has changed."""
    model = resolve(lake, None)
    if model.scoring_id != lake.manifest.current:
        adopt(lake, model, as_current=True)
    return model


def adopt(lake: Lake, model: Model, *, as_current: bool) -> None:
    """Store the model and how it scores. This comes before any score that names it."""
    manifest = lake.manifest
    if all(scoring.model_id != model.model_id for scoring in manifest.scorings.values()):
        save_model(model, folder(lake, model.model_id))
    manifest.scorings.pop(model.scoring_id, None)
    manifest.scorings[model.scoring_id] = Scoring.of(model)
    save_scoring(lake.uri, model.scoring_id, Scoring.of(model))
    if as_current and manifest.current != model.scoring_id:
        if manifest.current:
            judge = f", and {model.judge} as its judge" if model.judge else ""
            progress.note(f"The lake now scores with {model.method} {model.model_id}{judge}.")
        manifest.current = model.scoring_id
        manifest.judge_url = manifest.judge_url if model.judge else None
        # A backfill of everything was heading for the model that has just been replaced.
        manifest.backfills = [each for each in manifest.backfills if each.start or each.end]
    lake.save()


def folder(lake: Lake, model_id: str) -> str:
    return storage.join(lake.uri, "models", model_id)


def _open_stored(lake: Lake, scoring: Scoring) -> Model:
    options = scoring.model_dump(include=_OPTIONS) | _given_options(lake)
    settings = lake.settings.model_copy(update=options)
    return open_model(folder(lake, scoring.model_id), settings)


def _given_options(lake: Lake) -> dict[str, Any]:
    return lake.settings.model_dump(include=_OPTIONS, exclude_unset=True, exclude_none=True)
