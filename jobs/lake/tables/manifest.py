"""`lake.json`: the lake's format and its current choices. Each save replaces the whole file."""

import json
from datetime import date
from typing import Any, Self, cast

from pydantic import BaseModel, ValidationError, model_validator

from sasi_core.errors import InputError
from sasi_core.models.base.model import Model
from sasi_jobs.ingest.source import Source
from sasi_jobs.io import storage
from sasi_jobs.results import ModelSummary

FILE = "lake.json"
FORMAT_VERSION = 3
# A second copy of each entry of `scorings`, from which a lost manifest is rebuilt.
SCORINGS = "scorings"


class DamagedManifestError(InputError):
    pass


class Scoring(BaseModel):
    """A stored model and the options that it is loaded with."""

    method: str
    model_id: str
    threshold: float
    screen: float | None
    interpret: bool
    judge: str | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(method=model.method, model_id=model.model_id, **model.options)

    def describe(self, scoring_id: str) -> ModelSummary:
        return cast(ModelSummary, {"scoring_id": scoring_id, **self.model_dump()})


class Backfill(BaseModel):
    """A backfill that has begun and not ended."""

    scoring_id: str
    start: date | None
    end: date | None
    run_id: str | None = None

    @property
    def aim(self) -> tuple[str, date | None, date | None]:
        return self.scoring_id, self.start, self.end


class Undoing(BaseModel):
    """An undo that has begun and not ended. It takes back the rows written after `stamp`."""

    run_id: str
    target: str
    stamp: str
    last_job: str | None


class Choices(BaseModel):
    """The part of the manifest that an undo takes back."""

    current: str | None = None
    judge_url: str | None = None
    backfills: list[Backfill] = []
    # The roles that some stored night has lacked, and whose absence is therefore no news.
    absent_roles: list[str] = []
    # How each header that the lake has met is read.
    sources: list[Source] = []
    # What each audit found, the latest last.
    audits: list[dict[str, Any]] = []

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, fields: Any) -> Any:
        """It kept a scale under the name of each rating column and then of all columns."""
        sources = [
            Source(
                made_from="an earlier night",
                rating_scale="thumbs" if best == 1 else best,
                roles={"rating": key.split()[:1]},
                columns=key.split()[1:],
            )
            for key, best in fields.get("rating_scales", {}).items()
        ]
        return {"sources": sources, **fields}


class Manifest(Choices):
    format_version: int = FORMAT_VERSION
    # By scoring id, the last used last.
    scorings: dict[str, Scoring] = {}
    undoing: Undoing | None = None
    # No undo reaches a state from before this stamp.
    oldest_undo: str = ""

    @property
    def judge(self) -> str | None:
        return self.scorings[self.current].judge if self.current in self.scorings else None

    def choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Choices.model_fields}

    def choose(self, choices: Choices) -> None:
        for name in Choices.model_fields:
            setattr(self, name, getattr(choices, name))

    def describe(self, scoring_id: str) -> ModelSummary:
        return self.scorings[scoring_id].describe(scoring_id)


def load(lake: str) -> Manifest | None:
    uri = storage.join(lake, FILE)
    if not storage.exists(uri):
        return None
    try:
        document = json.loads(storage.read_bytes(uri))
        version = int(document["format_version"])
        if version <= FORMAT_VERSION:
            return Manifest.model_validate(document)
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise DamagedManifestError(
            f"{uri}: damaged, or not a lake's ({cause}). `sasi repair` rebuilds it."
        ) from error
    raise InputError(
        f"{uri}: the lake has format {version}, and this sasi knows formats up to "
        f"{FORMAT_VERSION}. Upgrade sasi."
    )


def save(lake: str, manifest: Manifest) -> None:
    storage.write_bytes(storage.join(lake, FILE), manifest.model_dump_json(indent=2).encode())


def save_scoring(lake: str, scoring_id: str, scoring: Scoring) -> None:
    uri = storage.join(lake, SCORINGS, f"{scoring_id}.json")
    storage.write_bytes(uri, scoring.model_dump_json().encode())
