"""The settings of the judge. Its key is none of them: it is read from SASI_JUDGE_KEY."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field


class JudgeSettings(BaseModel):
    judge: Literal[False] | Annotated[str, Field(min_length=1)] | None = Field(
        default=None,
        description="The large model that reads what passes the screen. `false` ends it.",
    )
    judge_url: str | None = Field(
        default=None, description="Where it answers chat completions, such as `http://host/v1`."
    )
    judge_budget: int = Field(
        default=5_000_000, ge=0, description="Most tokens that one job may spend on the judge."
    )
    judge_exam: bool = Field(default=True, description="Examine a judge before its first use.")
    judge_concurrency: int = Field(
        default=8, ge=1, le=256, description="Most requests to the judge at a time."
    )
    judge_timeout: float = Field(
        default=120, gt=0, description="Seconds to wait for one of the judge's replies."
    )
