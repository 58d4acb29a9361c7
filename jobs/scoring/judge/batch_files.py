"""Requests and replies as JSON Lines, in the layout of OpenAI's Batch API."""

import json
from collections.abc import Iterable
from typing import Any

from sasi_core.errors import InputError
from sasi_core.judge import wire
from sasi_core.judge.passages import Passage
from sasi_jobs.io import storage


def write_requests(path: str, model: str, requests: Iterable[list[Passage]]) -> None:
    """With no option that some model rejects, since a batch cannot be asked again."""
    lines = (
        {
            "custom_id": f"sasi-{request[0].key(model)}",
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": wire.request(model, request, {"response_format": wire.RESPONSE_FORMAT}),
        }
        for request in requests
    )
    try:
        storage.write_bytes(path, "".join(f"{json.dumps(line)}\n" for line in lines).encode())
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error}") from error


def read_replies(path: str) -> tuple[dict[str, list[wire.Verdict]], int]:
    """The sound answers by their passages' ids, and the tokens that the file says were spent."""
    if not storage.is_file(path):
        raise InputError(f"{path}: no such file.")
    listed, tokens = dict[str, list[wire.Verdict]](), 0
    for number, line in enumerate(storage.read_bytes(path).splitlines(), 1):
        if line.strip():
            completion = _completion(line, f"{path}, line {number}")
            listed |= wire.listed_in(completion)
            tokens += wire.tokens_of(completion) or 0
    return listed, tokens


def _completion(line: bytes, place: str) -> Any:
    """None for a request that failed."""
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not a whole line of JSON ({error}).") from None
    if not isinstance(reply, dict) or not reply.keys() & {"response", "error"}:
        raise InputError(
            f"{place}: it has no `response`. Give the batch's output file, not the requests."
        )
    return reply["response"].get("body") if isinstance(reply.get("response"), dict) else None
