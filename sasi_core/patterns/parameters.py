"""The SASI algorithm's parameters. The defaults are the paper's values where it gives one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    min_hfws: int = 2
    max_hfws: int = 6
    min_cws: int = 1
    max_cws: int = 6
    min_families: int = 2
    max_patterns: int = 512
    alpha: float = 0.1
    gamma: float = 0.1
    neighbours: int = 5
    vote_weights: str = "frequency"
    context: bool = False
    query_words: int = 6
    min_query_words: int = 6
    max_hits: int = 50
