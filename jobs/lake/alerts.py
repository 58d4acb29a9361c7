"""What in a lake's last runs an operator should be told about."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

# The latest run is set against so many before it, taken together.
EARLIER_RUNS = 10
# A jump is at least this factor, this many standard errors, and this many rows or sentences.
_FACTOR, _ERRORS, _FEWEST = 2, 3, 3


def find_warnings(runs: Sequence[Row]) -> list[str]:
    """`runs` are rows of the `runs` table, the latest first."""
    nightly = [run for run in runs if run["command"] == "run" and run["outcome"] != "running"]
    succeeded = [run for run in nightly if run["outcome"] == "succeeded"]
    found = [_failure(nightly), _rejects_jump(succeeded), _flags_jump(succeeded)]
    return [warning for warning in found if warning]


def _failure(runs: Sequence[Row]) -> str | None:
    if not runs or runs[0]["outcome"] == "succeeded":
        return None
    ending = f"failed: {runs[0]['error']}" if runs[0]["error"] else "was interrupted."
    return f"The last run, {runs[0]['run_id']}, {ending}"


def _rejects_jump(runs: Sequence[Row]) -> str | None:
    reading = [run for run in runs if run["read"]]
    shares = _jump(reading, "rejected", "read")
    if not shares or shares[0] < shares[1]:
        return None
    return (
        f"Run {reading[0]['run_id']} rejected {_percent(shares[0])} of its rows, against "
        f"{_percent(shares[1])} before. `sasi export --table rejected` gives the reasons."
    )


def _flags_jump(runs: Sequence[Row]) -> str | None:
    scoring = [run for run in runs if run["sentences"]]
    # Another model or threshold is meant to flag differently.
    alike = [run for run in scoring if run["scoring_id"] == scoring[0]["scoring_id"]]
    if not (shares := _jump(alike, "sarcastic_sentences", "sentences")):
        return None
    return (
        f"The flag rate of run {alike[0]['run_id']} was {_percent(shares[0])} of sentences, "
        f"against {_percent(shares[1])} before. Check that its input is what it used to be."
    )


def _jump(runs: Sequence[Row], part: str, whole: str) -> tuple[float, float] | None:
    """The latest share and the earlier one, if they differ both greatly and beyond chance."""
    if len(runs) < 2:
        return None
    earlier = runs[1 : 1 + EARLIER_RUNS]
    size, earlier_size = runs[0][whole], sum(run[whole] for run in earlier)
    now, before = runs[0][part] / size, sum(run[part] for run in earlier) / earlier_size
    pooled = (now * size + before * earlier_size) / (size + earlier_size)
    error = math.sqrt(pooled * (1 - pooled) * (1 / size + 1 / earlier_size))
    is_great = max(now, before) >= _FACTOR * min(now, before)
    is_sure = abs(now - before) > _ERRORS * error and abs(now - before) * size >= _FEWEST
    return (now, before) if is_great and is_sure else None


def _percent(share: float) -> str:
    """With two significant digits at least, since both shares of a jump may be tiny."""
    decimals = max(1, -1 - math.floor(math.log10(share))) if share else 0
    return f"{share:.{decimals}%}"
