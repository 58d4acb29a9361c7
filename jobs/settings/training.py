"""Settings of `sasi train`. The defaults are the paper's values where it gives one."""

from typing import Literal

from pydantic import BaseModel, Field


class TrainingSettings(BaseModel):
    hfw_per_million: float = Field(
        100, gt=0, description="A word more frequent than this is a high-frequency word."
    )
    cw_per_million: float = Field(
        1000, gt=0, description="A word less frequent than this is a content word."
    )
    min_hfws: int = Field(2, ge=2, le=8, description="Fewest high-frequency words in a pattern.")
    max_hfws: int = Field(6, ge=2, le=8, description="Most high-frequency words in a pattern.")
    min_cws: int = Field(1, ge=1, le=7, description="Fewest content-word slots in a pattern.")
    max_cws: int = Field(6, ge=1, le=7, description="Most content-word slots in a pattern.")
    min_families: int = Field(
        2, ge=1, description="Product families in which a pattern must be seen to be kept."
    )
    max_patterns: int = Field(512, ge=1, le=2048, description="Most patterns in a `paper` model.")
    alpha: float = Field(0.1, ge=0, le=1, description="Value of a sparse match.")
    gamma: float = Field(0.1, ge=0, le=1, description="Scale of an incomplete match.")
    neighbours: int = Field(5, ge=1, le=100, description="Neighbours that vote (the paper's k).")
    vote_weights: Literal["frequency", "inverse"] = Field(
        "frequency", description="Weigh a vote by its label's frequency, or by the inverse."
    )
    context: bool = Field(
        False, description="Let `paper` patterns run on into a review's next sentence."
    )
    query_words: int = Field(
        6, ge=1, le=16, description="Opening words of a seed sentence that enrichment looks for."
    )
    min_query_words: int = Field(
        6, ge=1, le=16, description="Shortest phrase to back off to when a longer finds nothing."
    )
    max_hits: int = Field(
        50, ge=0, description="Most corpus hits per seed sentence; 0 turns enrichment off."
    )
