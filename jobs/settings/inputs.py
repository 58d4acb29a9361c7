"""The settings that say how to read the user's files."""

from typing import Literal

from pydantic import BaseModel, Field


class InputSettings(BaseModel):
    """What cannot be recognised from the files themselves."""

    columns: dict[str, str] = Field(
        default_factory=dict,
        description="The column that plays each role, where its header is not recognised.",
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        default=None,
        description="Day or month first, for dates like 01/02/2024 that the column leaves open.",
    )
    max_rejected: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="The share of rows that may be rejected before the job fails.",
    )
