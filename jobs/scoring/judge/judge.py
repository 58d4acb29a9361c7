"""One job's use of the judge: its exam, its budget, and what it has been asked."""

import hashlib
import json
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from sasi_core.errors import InputError, require_packages
from sasi_core.judge import exam
from sasi_core.judge.endpoint import (
    KEY_VARIABLE,
    Endpoint,
    OutageError,
    UnreachableError,
    check_url,
)
from sasi_core.judge.passages import Passage, batches, judge_id, likely_tokens
from sasi_core.judge.wire import Answers, Verdict
from sasi_core.models.base.model import Model
from sasi_core.models.loading import load_model
from sasi_jobs.io import storage
from sasi_jobs.results import JudgeCounts
from sasi_jobs.runtime import machine, progress
from sasi_jobs.settings import Settings

# Calls a function with an argument: here, or on an executor.
Caller = Callable[[Callable[[Any], Any], Any], Any]

# Answers are stored after each round, so a kill loses no more than these, for each thread.
_REQUESTS_A_ROUND = 4
# One request that gets no answer may be its passage's fault.
_EMPTY_ROUNDS = 2
_PROGRESS_SECONDS = 30


def _here(function: Callable[[Any], Any], argument: Any) -> Any:
    return function(argument)


class Judge:
    def __init__(
        self,
        model: str,
        settings: Settings,
        exams: str | None = None,
        *,
        known_url: str | None = None,
        call: Caller = _here,
    ) -> None:
        """The folder `exams` remembers who has passed; without one, this machine does."""
        self.model, self._settings, self._call = model, settings, call
        self.url = check_url(settings.judge_url) if settings.judge_url else known_url
        self.has_new_url = self.url != known_url
        place = hashlib.sha256(str(self.url).encode()).hexdigest()[:16]
        exams = exams or str(machine.cache_folder() / "judges" / place)
        self._exam_file = storage.join(exams, f"{judge_id(model)}.json")
        self.counts = JudgeCounts(asked=0, reused=0, refused=0, pending=0, tokens=0)
        self._endpoint: Endpoint | None = None
        self._is_prepared, self._outage = False, ""
        # The tokens of the requests so far, as estimated and as counted by the server.
        self._likely = self._spent = 0
        if self.url:
            require_packages("The judge", "judge", "openai")

    @property
    def tokens_left(self) -> int:
        return self._settings.judge_budget - self.counts["tokens"]

    def prepare(self) -> None:
        """Refuses a wrong URL, key or model, and a judge that fails its exam."""
        if self._is_prepared:
            return
        self._is_prepared = True
        if self.url and self.tokens_left > 0:
            self._greet(self.url)
        questions = self.exam_questions()
        if not self._settings.judge_exam:
            self._remember(None)
        elif questions and self._endpoint:
            self._examine(questions)

    def answers(self, passages: Sequence[Passage]) -> Iterator[Answers]:
        """A round at a time, in their order, for as long as the server and the budget last."""
        self.prepare()
        shown = time.monotonic()
        for answers in self._rounds(passages):
            self.counts["asked"] += len(answers)
            self.counts["refused"] += sum(verdicts is None for verdicts in answers.values())
            yield answers
            if time.monotonic() - shown > _PROGRESS_SECONDS:
                shown = time.monotonic()
                progress.note(
                    "  {asked:,} passages judged, {tokens:,} tokens".format(**self.counts)
                )

    def verdicts_on(self, passage: Passage) -> list[Verdict] | None:
        answers = next(self.answers([passage]), {})
        if not answers:
            self.counts["pending"] += 1
            progress.warn(f"The judge gave no answer: {self.why_waiting()}.")
        return answers.get(passage.key(self.model))

    def why_waiting(self) -> str:
        if not self.url:
            return "`sasi judge --requests FILE` writes them out"
        return self._outage or f"the budget of {self._settings.judge_budget:,} tokens is spent"

    def exam_questions(self) -> list[Passage]:
        """None, once it has passed or been excused."""
        is_due = self._settings.judge_exam and not storage.exists(self._exam_file)
        return [passage for passage, _ in exam.questions()] if is_due else []

    def mark(self, answers: Answers, *, so_far: bool = False) -> None:
        marks = exam.marks(self.model, answers, self._cascade.score_reviews, so_far=so_far)
        if so_far and marks.judge + exam.HOPELESS > marks.cascade:
            return
        result = f"F1 {marks.judge:.2f}, against {marks.cascade:.2f} for cascade"
        if not marks.is_pass:
            raise InputError(
                f"{self.model} failed the judge's exam: {result}. No score was written. Choose a "
                "larger model, or skip the exam with --no-judge-exam."
            )
        progress.note(f"{self.model} passed the judge's exam: {result}.")
        self._remember(marks._asdict())

    @cached_property
    def _cascade(self) -> Model:
        return load_model("cascade")

    def _remember(self, marks: dict[str, float] | None) -> None:
        if not storage.exists(self._exam_file):
            record = {"model": self.model, "f1": marks}
            storage.write_bytes(self._exam_file, json.dumps(record).encode())

    def _greet(self, url: str) -> None:
        key, settings = os.environ.get(KEY_VARIABLE, "").strip(), self._settings
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has.")
        endpoint = Endpoint(
            self.model, url, key, settings.judge_timeout, settings.judge_concurrency
        )
        try:
            tokens, endpoint.options = self._call(lambda _: (endpoint.greet(), endpoint.options), 0)
        except OutageError as error:
            if isinstance(error, UnreachableError) and self.has_new_url:
                raise InputError(f"--judge-url: nothing answers at {url} ({error}).") from None
            self._outage = f"{url} is out of service ({error})"
        else:
            self.counts["tokens"] += tokens
            self._endpoint = endpoint

    def _examine(self, questions: list[Passage]) -> None:
        answers: Answers = {}
        if (needed := sum(map(likely_tokens, batches(questions)))) > self.tokens_left:
            self._outage = f"its exam takes about {needed:,} tokens, which is over the budget"
        else:
            with progress.stage(f"Examining {self.model}"):
                for some in self._rounds(questions):
                    answers |= some
                    if exam.ENOUGH_TO_TELL <= len(answers) < len(questions):
                        self.mark(answers, so_far=True)
        if len(answers) == len(questions):
            self.mark(answers)
        else:
            self._endpoint = None

    def _rounds(self, passages: Sequence[Passage]) -> Iterator[Answers]:
        requests, empty, threads = deque(batches(passages)), 0, self._settings.judge_concurrency
        # The first is alone, to learn what a request really costs.
        size = threads if self._likely else 1
        while (endpoint := self._endpoint) and (asked := self._affordable(requests, size)):
            answers: Answers = {}
            for request, replies in zip(asked, self._call(endpoint.ask_all, asked), strict=True):
                answers |= replies.answers
                self.counts["tokens"] += replies.tokens
                self._spent += replies.tokens
                self._likely += likely_tokens(request) * bool(replies.tokens)
                if replies.outage:
                    self._outage = f"{self.url} is out of service ({replies.outage})"
            empty = 0 if answers else empty + 1
            size = min(max(2 * size, threads), _REQUESTS_A_ROUND * threads)
            if empty == _EMPTY_ROUNDS:
                self._endpoint = None
            if answers:
                yield answers

    def _affordable(self, requests: deque[list[Passage]], most: int) -> list[list[Passage]]:
        """Takes up to half of what is left of the budget, as a reply's length is not known."""
        rate = self._spent / self._likely if self._likely else 1
        taken: list[list[Passage]] = []
        left = self.tokens_left / 2
        while requests and len(taken) < most:
            if (left := left - rate * likely_tokens(requests[0])) < 0:
                break
            taken.append(requests.popleft())
        if taken or not requests:
            return taken
        first = requests.popleft()
        sizes = range(len(first), 0, -1)
        size = next((n for n in sizes if rate * likely_tokens(first[:n]) <= self.tokens_left), 0)
        if rest := first[size:]:
            requests.appendleft(rest)
        return [first[:size]] if size else []


def require_url(settings: Settings) -> None:
    """Of a job with no lake, where no passage can wait for a file of answers."""
    if settings.judge and not settings.judge_url:
        raise InputError("--judge needs --judge-url, such as http://localhost:8000/v1.")
    if settings.judge_url and settings.judge is None:
        raise InputError("--judge-url needs --judge, the name of the model.")
