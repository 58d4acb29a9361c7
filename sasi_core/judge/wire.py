"""The body of a request for chat completions, and what can be trusted of its reply."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from sasi_core.judge.passages import INSTRUCTIONS, Passage

# A passage's id is the start of its key, so a review cannot name the others in its request.
ID_LENGTH = 12
_LONGEST_TEXT = 400
_ANSWER = re.compile(r'\{\s*"passages"\s*:')


def _printable(text: str | None) -> str | None:
    spaced = "".join(x if x.isprintable() else " " for x in (text or "")[:_LONGEST_TEXT])
    return " ".join(spaced.split()) or None


class Verdict(BaseModel):
    sentence: int = Field(ge=0)
    kind: Literal["irony", "snark"]
    # On the paper's scale. 1, not sarcastic, is not asked for and does no harm.
    grade: int = Field(ge=1, le=5)
    literal: Annotated[str | None, AfterValidator(_printable)] = None
    about: Annotated[str | None, AfterValidator(_printable)] = None


class _Listed(BaseModel):
    id: str
    sarcastic: list[Verdict]


# By the passage's key. None if the judge would not or could not answer for it.
Answers = dict[str, list[Verdict] | None]


def _object(**properties: Any) -> dict[str, Any]:
    """Strict schemas need every property to be required, and no other allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_TEXT = {"type": "string"}
_VERDICT = _object(
    sentence={"type": "integer"},
    kind=_TEXT | {"enum": ["irony", "snark"]},
    grade={"type": "integer", "enum": [2, 3, 4, 5]},
    literal=_TEXT,
    about=_TEXT,
)
_PASSAGE = _object(id=_TEXT, sarcastic={"type": "array", "items": _VERDICT})
_SCHEMA = _object(passages={"type": "array", "items": _PASSAGE})
RESPONSE_FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "verdicts", "strict": True, "schema": _SCHEMA},
}


def request(model: str, passages: Sequence[Passage], options: Mapping[str, Any]) -> dict[str, Any]:
    listed = [{"id": each.key(model)[:ID_LENGTH], **each.as_sent()} for each in passages]
    messages = [
        {"role": "system", "content": INSTRUCTIONS if passages else "Repeat the user's JSON."},
        {"role": "user", "content": json.dumps({"passages": listed}, ensure_ascii=False)},
    ]
    return {"model": model, "messages": messages, **options}


def listed_in(completion: Any) -> dict[str, list[Verdict]]:
    """By id. A passage that is listed twice, or with any faulty verdict, is left out."""
    found = []
    for entry in _entries(completion):
        with suppress(ValidationError):
            found.append(_Listed.model_validate(entry))
    times = Counter(each.id for each in found)
    return {each.id: each.sarcastic for each in found if times[each.id] == 1}


def answers_for(
    model: str, passages: Iterable[Passage], listed: Mapping[str, list[Verdict]]
) -> Answers:
    """Those of the passages that are soundly `listed`."""
    keyed = ((each.key(model), len(each.sentences)) for each in passages)
    found = {key: _fitting(listed.get(key[:ID_LENGTH]), size) for key, size in keyed}
    return {key: verdicts for key, verdicts in found.items() if verdicts is not None}


def _fitting(verdicts: list[Verdict] | None, sentences: int) -> list[Verdict] | None:
    """One for a sentence, the surest. None if any names a sentence that was not sent."""
    if verdicts is None or any(each.sentence >= sentences for each in verdicts):
        return None
    surest = {each.sentence: each for each in sorted(verdicts, key=lambda each: each.grade)}
    return [surest[number] for number in sorted(surest) if surest[number].grade > 1]


def tokens_of(completion: Any) -> int | None:
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        usage = completion["usage"]
        total = usage.get("total_tokens") if isinstance(usage, dict) else None
        return max(int(total or usage["prompt_tokens"] + usage["completion_tokens"]), 0) or None
    return None


def _entries(completion: Any) -> Iterator[Any]:
    """Of the last answer in the reply, as reasoning or a code fence may surround it."""
    with suppress(LookupError, TypeError, ValueError, AttributeError, RecursionError):
        content = completion["choices"][0]["message"]["content"]
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        # A draft within reasoning that was cut off is no answer.
        answer = content.rpartition("</think>")[2].partition("<think>")[0]
        *_, last = _ANSWER.finditer(answer)
        yield from json.JSONDecoder(strict=False).raw_decode(answer, last.start())[0]["passages"]
