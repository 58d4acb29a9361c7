"""A job that writes to a lake, and the row that it leaves in `runs`."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from sasi_jobs.errors import explain_failure
from sasi_jobs.lake.tables.history import History, State, stamp_at, time_of
from sasi_jobs.lake.tables.lake import Lake
from sasi_jobs.lake.tables.schema import RUN_COUNTS, TABLES
from sasi_jobs.results import LakeResult
from sasi_jobs.runtime.versions import from_arrow
from sasi_jobs.scoring.judge.judge import Judge

Row = dict[str, Any]

# Addresses, which may hold a password and change no result.
_UNRECORDED_SETTINGS = {"maven_mirror", "master", "judge_url"}


class Job:
    # Set by `begin`, under the lake's lock.
    history: History
    # What it writes in the rows that it changes: its id, or a later one at each further turn.
    stamp: str = ""
    # Of the state that it will leave.
    is_scored = True
    tallies = ""
    # Without one, the job asks nothing, and only reuses stored answers.
    judge: Judge | None = None

    def __init__(
        self, lake: Lake, command: str, inputs: Sequence[str] = (), **options: object
    ) -> None:
        self.lake, self.command, self.started_at = lake, command, datetime.now(UTC)
        self.id, self.inputs = stamp_at(self.started_at), list(inputs)
        self.counts = dict.fromkeys(RUN_COUNTS, 0)
        settings = lake.settings.model_dump(exclude=_UNRECORDED_SETTINGS, exclude_unset=True)
        self.settings = settings | {name: value for name, value in options.items() if value}
        self.scoring_id: str | None = None
        self.has_ended = False
        self._killed: dict[str, Row] = {}

    def begin(self, history: History) -> None:
        is_first_turn = not self.stamp
        self.history, self.stamp = history, history.next_stamp(self.id if is_first_turn else None)
        self.id = self.lake.author = self.stamp if is_first_turn else self.id
        self.tallies = history.last.tallies
        # Noted now, while the manifest still says what the killed jobs were doing.
        self._killed |= {
            row["run_id"]: row
            for row in unrecorded_rows(self.lake, history)
            if row["run_id"] not in self._killed
        }

    def finish(self, earlier: Sequence[Row] = (), **state: Any) -> LakeResult:
        """Record success, and give the job's summary."""
        lake, history = self.lake, self.history
        lake.save()
        # A job that finishes the work of a killed one is undone together with it.
        is_undoable = self.command in ("run", "backfill", "review", "audit") or history.unfinished
        state = {
            "stamp": self.stamp,
            "versions": {name: table.version() for name, table in lake.tables.items()},
            "is_scored": self.is_scored,
            "tallies": self.tallies,
            "last_job": self.id if is_undoable else history.last.last_job,
        } | state
        self.scoring_id = self.scoring_id or lake.manifest.current
        left = State(**lake.manifest.choices(), **state).model_dump_json()
        self._record({"outcome": "succeeded", "state": left}, earlier)
        others = self.counts.get("other_language_reviews", 0)
        result: LakeResult = {
            "run_id": self.id,
            "lake": lake.uri,
            "model": lake.manifest.describe(self.scoring_id) if self.scoring_id else None,
            "scored": {
                "reviews": self.counts["scored"] - others,
                "sentences": self.counts["sentences"],
                "sarcastic_sentences": self.counts["sarcastic_sentences"],
                "other_language_reviews": others,
            },
        }
        if self.judge:
            result["judge"] = self.judge.counts
        return result

    def fail(self, error: Exception) -> None:
        self._record({"outcome": "failed", "error": explain_failure(error)[0].partition("\n")[0]})

    def _record(self, ending: Row, earlier: Sequence[Row] = ()) -> None:
        scoring = self.lake.manifest.scorings.get(self.scoring_id or "")
        own = {
            name: getattr(self, name) for name in ("command", "started_at", "inputs", "scoring_id")
        }
        own |= {
            "run_id": self.id,
            "finished_at": datetime.now(UTC),
            "settings": json.dumps(self.settings, sort_keys=True, default=str),
            "model_id": scoring and scoring.model_id,
        }
        # A backfill that is still listed may only be waiting for its next turn.
        waiting = {self.id, *(task.run_id for task in self.lake.manifest.backfills)}
        killed = [x for x in self._killed.values() if x["run_id"] not in waiting]
        known = {run["run_id"] for run in self.history.runs}
        rows = [x for x in [*earlier, *killed] if x["run_id"] not in known]
        table = pa.Table.from_pylist([*rows, own | self.counts | ending], TABLES["runs"])
        self.lake.runs.append(from_arrow(self.lake.spark, table).coalesce(1))
        self.has_ended = True


def unrecorded_rows(lake: Lake, history: History) -> list[Row]:
    """Of the jobs that are known only by their commits."""
    commands = {x.run_id: "backfill" for x in lake.manifest.backfills}
    commands |= {x.run_id: "undo" for x in [lake.manifest.undoing] if x}
    return [
        dict.fromkeys(TABLES["runs"].names)
        | {"run_id": run_id, "command": commands.get(run_id, "run"), "started_at": time_of(run_id)}
        | {"outcome": "interrupted", "inputs": [], "settings": "{}"}
        for run_id in history.unrecorded
    ]
