"""Calls a server that speaks OpenAI's chat completions. Only the given URL is ever called."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from sasi_core.errors import InputError
from sasi_core.judge import wire
from sasi_core.judge.passages import Passage, likely_tokens

KEY_VARIABLE = "SASI_JUDGE_KEY"
_PATH = "/chat/completions"
_RETRIES, _GREETING_SECONDS, _GREETING_TOKENS = 3, 30, 32
_OPTIONS = {"response_format": wire.RESPONSE_FORMAT, "temperature": 0, "max_tokens": 4096}
# Reasoning models take only this name, and their reasoning counts towards it.
_INSTEAD = {"max_tokens": {"max_completion_tokens": 16_384}}
# All others are dropped, as the client library takes some from OPENAI_* variables.
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class OutageError(RuntimeError):
    """It may work later."""


class UnreachableError(OutageError):
    pass


class _RejectedError(RuntimeError):
    """The server will not take this request."""


def check_url(url: str) -> str:
    """A lake remembers the URL, so it must hold no secret. Nor may the message quote one."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("--judge-url is not a URL such as http://localhost:8000/v1.")
    if "@" in parts.netloc or any(name != "api-version" for name, _ in parse_qsl(parts.query)):
        raise InputError(
            f"--judge-url may hold no password, and no query but api-version. Set {KEY_VARIABLE}."
        )
    return parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH), fragment="").geturl()


@dataclass
class Replies:
    # A passage that met an outage is not among them.
    answers: wire.Answers = field(default_factory=dict)
    tokens: int = 0
    outage: str | None = None


@dataclass
class Endpoint:
    model: str
    url: str
    key: str = field(default="", repr=False)
    timeout: float = 120
    concurrency: int = 1
    # Those that the server takes.
    options: dict[str, Any] = field(default_factory=_OPTIONS.copy)

    def greet(self) -> int:
        """Asks about no passage, to try the key, the model and the options. Returns its tokens."""
        while True:
            try:
                seconds = min(self.timeout, _GREETING_SECONDS)
                return wire.tokens_of(self._post([], _RETRIES, seconds)) or 0
            except _RejectedError as error:
                if not self.options:
                    raise InputError(f"{self.url} rejects even a bare request: {error}") from None
                named = (name for name in self.options if name in str(error))
                del self.options[name := next(named, next(iter(self.options)))]
                self.options |= _INSTEAD.get(name, {})

    def ask(self, passages: Sequence[Passage]) -> Replies:
        replies = Replies()
        self._settle(passages, self._attempt(passages, replies, _RETRIES), replies)
        return replies

    def ask_all(self, requests: Sequence[Sequence[Passage]]) -> list[Replies]:
        """After a greeting. A key that stops working is then an outage, so no answer is lost."""

        def ask(passages: Sequence[Passage]) -> Replies:
            try:
                return self.ask(passages)
            except InputError as error:
                return Replies(outage=str(error))

        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(ask, requests))

    def _settle(self, asked: Sequence[Passage], is_up: bool, replies: Replies) -> None:
        """What a request left open is asked again in halves, until the bad passage stands alone."""
        left = [each for each in asked if each.key(self.model) not in replies.answers]
        if len(asked) == 1:
            if left and is_up and self._attempt(left, replies, _RETRIES):
                replies.answers.setdefault(left[0].key(self.model), None)
            return
        halves = [half for half in (left[: len(left) // 2], left[len(left) // 2 :]) if half]
        outcomes = [self._attempt(half, replies, _RETRIES if is_up else 0) for half in halves]
        # One passage can make a server fail. If both halves do, it is the server.
        if any(outcomes):
            for half, outcome in zip(halves, outcomes, strict=True):
                self._settle(half, outcome, replies)

    def _attempt(self, passages: Sequence[Passage], replies: Replies, retries: int) -> bool:
        """Whether the server is up."""
        try:
            completion = self._post(passages, retries, self.timeout)
        except _RejectedError:
            return True
        except OutageError as error:
            replies.outage = str(error)
            return False
        replies.tokens += wire.tokens_of(completion) or likely_tokens(passages)
        replies.answers |= wire.answers_for(self.model, passages, wire.listed_in(completion))
        return True

    def _post(self, passages: Sequence[Passage], retries: int, timeout: float) -> Any:
        import openai

        body = wire.request(self.model, passages, self.options)
        if not passages and "max_tokens" in body:  # A model that rambles must not seem to be down.
            body["max_tokens"] = _GREETING_TOKENS
        try:
            with self._client(retries, timeout) as client:
                completion = json.loads(client.post(_PATH, body=body, cast_to=str))
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response.text) from None
        except openai.APITimeoutError:
            raise OutageError(f"no answer within {timeout:g} seconds") from None
        except openai.APIConnectionError as error:
            is_silent = type(error.__cause__).__name__ == "ConnectError"
            kind = UnreachableError if is_silent else OutageError
            raise kind(self._quoted(str(error.__cause__ or error))) from None
        except (ValueError, RecursionError):
            completion = None
        if not isinstance(completion, dict) or "choices" not in completion:
            raise OutageError("the reply is not a chat completion")
        return completion

    def _failure(self, status: int, text: str) -> Exception:
        if status in (401, 403):  # The reply may quote a part of the key.
            advice = f"Check {KEY_VARIABLE}." if self.key else f"Set {KEY_VARIABLE} to your key."
            return InputError(f"{self.url} refuses access to {self.model} ({status}). {advice}")
        if status in (404, 405):
            return InputError(
                f"{self.url} has no model {self.model}, or no /chat/completions ({status}). Check "
                "--judge, and --judge-url, which often ends in /v1."
            )
        if status < 400:
            return InputError(f"{self.url} redirects ({status}). Give --judge-url the final URL.")
        kind = _RejectedError if status in (400, 413, 422) else OutageError
        return kind(f"{status} {self._quoted(text)}")

    def _quoted(self, text: str) -> str:
        hidden = text.replace(self.key, "***") if self.key else text
        return "".join(x if x.isprintable() else " " for x in hidden[:400])

    def _client(self, retries: int, timeout: float) -> Any:
        """The library waits as Retry-After says. It never sees the key, and so cannot log it."""
        import openai

        def sign(request: Any) -> None:
            for name in set(request.headers) - _HEADERS:
                del request.headers[name]
            if self.key:
                request.headers["Authorization"] = f"Bearer {self.key}"

        url = urlsplit(self.url)
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=url.hostname not in _LOOPBACK,  # A proxy is no way to this machine.
            event_hooks={"request": [sign]},
        )
        return openai.OpenAI(
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            api_key="unused",
            max_retries=retries,
            timeout=timeout,
            http_client=http,
        )
