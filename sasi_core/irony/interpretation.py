"""The literal meaning of ironic messages, where the rewriter is confident of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from sasi_core.encoder import base
from sasi_core.irony import parsing
from sasi_core.irony.detection import detect_strategies
from sasi_core.irony.pairs import wording
from sasi_core.irony.rewriter import Rewriter, runtime_files


class Confidence(NamedTuple):
    """The least chance that a sentence can be rewritten, and then that of its best rewrite."""

    verdict: float
    rewrite: float


# Many flags are wrong, and reversing a sincere sentence is worse than keeping quiet. Whoever
# passes a lone message already takes it for irony.
IN_A_REVIEW, ALONE = Confidence(0.95, 0.3), Confidence(0.6, 0.2)
_LEAST_ALTERNATIVE = 0.02


@dataclass(frozen=True)
class Interpretation:
    """A literal rewrite and its strategy. Both are None when there is no safe rewrite."""

    text: str | None
    strategy: str | None
    alternatives: tuple["Interpretation", ...] = ()


def require_extra() -> None:
    parsing.require_extra()
    base.require_extra("Interpreting irony", "irony")


def interpret(messages: Iterable[str | None]) -> list[Interpretation]:
    """Rewrite each ironic message as what it means."""
    return interpret_with(None, messages)


def interpret_with(base_folder: str | None, messages: Iterable[str | None]) -> list[Interpretation]:
    texts = parsing.text_list(messages, "messages")
    return [reading(_rewriter(base_folder), text, "", "", ALONE) for text in texts]


@cache
def _rewriter(base_folder: str | None) -> Rewriter:
    require_extra()
    return Rewriter(runtime_files(base_folder))


def rewrites(
    rewriter: Rewriter, text: str, before: str, after: str, least: Confidence
) -> list[str]:
    """Of a sentence between its neighbours, the best first. None unless that one is safe."""
    _, found = rewriter.rewrites(text, before, after, least.verdict)
    changed = [each for each in found if wording(each.text) not in ("", wording(text))]
    if not changed or changed[0].chance < least.rewrite:
        return []
    return [each.text for each in changed if each.chance >= _LEAST_ALTERNATIVE * changed[0].chance]


def reading(
    rewriter: Rewriter, text: str, before: str, after: str, least: Confidence
) -> Interpretation:
    if not (texts := rewrites(rewriter, text, before, after, least)):
        return Interpretation(None, None)
    named = zip(texts, detect_strategies([text] * len(texts), texts), strict=True)
    best, *others = (Interpretation(each, strategies[0]) for each, strategies in named)
    return Interpretation(best.text, best.strategy, tuple(others))
