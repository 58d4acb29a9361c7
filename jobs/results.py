"""What the jobs return. These are plain dictionaries, which `--json` prints as they are."""

from typing import Any, NotRequired, TypedDict


class ModelSummary(TypedDict):
    method: str
    model_id: str
    scoring_id: NotRequired[str]
    threshold: NotRequired[float]
    screen: NotRequired[float | None]
    interpret: NotRequired[bool]
    judge: NotRequired[str | None]


class JudgeCounts(TypedDict):
    """Of distinct passages. Those `refused` are among the `asked`."""

    asked: int
    reused: int
    refused: int
    pending: int
    tokens: int


class Scored(TypedDict):
    reviews: int
    sentences: int
    sarcastic_sentences: int
    sarcastic_reviews: NotRequired[int]
    # Not scored, and in none of the counts above.
    other_language_reviews: NotRequired[int]


class InputSummary(TypedDict):
    layouts: list[str]
    # `read`, and then what became of those rows.
    counts: dict[str, int]
    # `count`, `priced`, and the `rejected` rows of the products file.
    products: dict[str, int]


class ScoreResult(InputSummary):
    scored: Scored
    model: ModelSummary
    judge: NotRequired[JudgeCounts]


class TrainResult(InputSummary):
    model: ModelSummary
    training: dict[str, Any]


class LakeTrainResult(TypedDict):
    lake: str
    model: ModelSummary
    training: dict[str, Any]


class LakeResult(TypedDict):
    run_id: str
    lake: str
    # None while a lake has products but no reviews.
    model: ModelSummary | None
    scored: Scored
    judge: NotRequired[JudgeCounts]


class Digest(TypedDict):
    """Of a night: what is new, what moved, and its worst sentences."""

    new_reviews: int
    flagged_reviews: int
    moved: list[dict[str, Any]]
    quotes: list[dict[str, Any]]


class RunResult(LakeResult, InputSummary):
    left_due: int
    top_products: list[dict[str, Any]]
    min_reviews: int
    bursts: list[dict[str, Any]]
    digest: Digest
    queue: NotRequired[str]
    report: NotRequired[str]


class RunPreview(InputSummary):
    lake: str
    # Why the gate would stop the night.
    doubts: list[str]
    # `pending` are the passages that it would ask about, and `tokens` their likely cost.
    judge: NotRequired[JudgeCounts]


class RequestsResult(TypedDict):
    lake: str
    out: str
    requests: int
    passages: int
    tokens: int
    judge: JudgeCounts


class UndoResult(LakeResult):
    # The job that was taken back.
    undone: str
    tables: list[str]
    reviews: int


class RepairResult(TypedDict):
    lake: str
    mended: list[str]
    problems: list[str]


class MaintainResult(LakeResult):
    purged: bool
    bytes_before: int
    bytes_after: int


# Declared by a call, as `from` is a keyword.
Days = TypedDict("Days", {"from": str | None, "to": str | None})


class BackfillResult(LakeResult, Days):
    chunks: int


class BackfillPreview(Days):
    lake: str
    model: ModelSummary
    due: int
    sample: dict[str, int]
    judge: NotRequired[JudgeCounts]


class LabelResult(TypedDict):
    out: str
    draw: str
    # An audit is of reviews, and the other draws are of sentences.
    reviews: NotRequired[int]
    sentences: NotRequired[int]
    flagged: int
    judge: NotRequired[JudgeCounts]


class Corrections(TypedDict):
    """Of a sheet's marked rows."""

    confirmed: int
    dismissed: int
    # Those whose sentence has been edited or removed.
    lapsed_lines: list[int]


class ReviewResult(LakeResult):
    corrections: Corrections | None
    audit: dict[str, Any] | None
