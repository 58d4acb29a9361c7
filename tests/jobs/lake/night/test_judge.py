"""A lake with a judge, against a loopback server."""

import json
import shutil
from unittest.mock import patch

import pytest
from judge_server import completion, serving, verdicts_for
from lake_helpers import by_key, on_disk, read, review, versions, write_rows, write_text

from sasi_jobs.scoring.judge import asking

KEY = "sk-very-secret"
SPANISH = "El hervidor dejó de funcionar a los dos días y nadie me contesta. Bravo, de verdad."
NIGHT = [
    *(
        review(f"j{n}", text=f"Oh great, leak number {n}. Bravo, just what I wanted!", rating=1)
        for n in range(30)
    ),
    review("wrong", text="Oh wonderful, it broke. Thanks a lot!", rating=1),
    review("spanish", "B", text=SPANISH, rating=1),
    review("plain", text="The handle is made of steel.", rating=5),
]
PASSAGES = len(NIGHT) - 1


@pytest.fixture(scope="module")
def running():
    with serving() as state:
        yield state


@pytest.fixture
def server(running):
    running.requests, running.fault = [], lambda request: None
    return running


@pytest.fixture(scope="module")
def job(sasi):
    def run(*words):
        result = sasi(*words, "--json", env={"SASI_JUDGE_KEY": KEY})
        assert result.exit_code == 0, result.output
        assert KEY not in result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="module")
def after_an_outage(job, running, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    running.fault = lambda request: (503, "down", ("Retry-After-Ms", 1))
    flags = ("--judge", "large", "--judge-url", running.url, "--no-judge-exam", "--model", "hybrid")
    night = job("run", write_rows(folder / "in.jsonl", NIGHT), "--lake", folder / "lake", *flags)
    assert night["judge"] == {
        "asked": 0,
        "reused": 0,
        "refused": 0,
        "pending": PASSAGES,
        "tokens": 0,
    }
    return folder / "lake"


@pytest.fixture
def lake(after_an_outage, tmp_path):
    return shutil.copytree(after_an_outage, tmp_path / "lake")


def asked(server):
    return [passage for request in server.requests for passage in request.passages]


def flags(lake):
    return {row["review_id"] for row in read(lake, "scores") if row["is_sarcastic"]}


def assert_judged(lake):
    assert flags(lake) == {row["review_id"] for row in NIGHT} - {"wrong", "plain"}
    counts = {row["product_id"]: row["sarcastic_reviews"] for row in read(lake, "product_counts")}
    assert counts == {"A": 30, "B": 1}


def test_the_next_night_catches_up_and_nothing_is_paid_for_twice(job, lake, server):
    assert "wrong" in flags(lake)
    assert job("status", "--lake", lake)["judge"]["pending"] == PASSAGES
    assert job("run", "--lake", lake, "--dry-run")["judge"]["pending"] == PASSAGES
    assert not server.requests
    local = by_key(read(lake, "scores"))["A", "j0"]["sentences"][1]
    night = job("run", "--lake", lake)
    assert (night["judge"]["asked"], night["judge"]["pending"]) == (PASSAGES, 0)
    assert_judged(lake)
    judged = by_key(read(lake, "scores"))["A", "j0"]["sentences"][1]
    assert (local["decided_by"], judged["decided_by"]) == ("model", "judge")
    assert (judged["about"], judged["literal"]) == ("leaking", "That is bad.")
    assert judged["text_probability"] == local["text_probability"]
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    assert {tuple(x) for x in asked(server)} == {("id", "product", "stars", "sentences")}
    assert KEY not in on_disk(lake)

    server.requests.clear()
    job("undo", "--lake", lake)
    assert "wrong" in flags(lake)
    again = job("backfill", "--lake", lake, "--threshold", 0.4)
    assert (again["judge"]["reused"], again["model"]["judge"]) == (PASSAGES, "large")
    assert_judged(lake)
    assert not asked(server)


def test_a_killed_job_keeps_its_answers_and_erasure_covers_them(job, lake, server, tmp_path):
    def killing(*arguments, store=asking.store):
        store(*arguments)
        raise KeyboardInterrupt

    with patch.object(asking, "store", killing), pytest.raises(AssertionError):
        job("run", "--lake", lake)
    stored, server.requests = asked(server), []
    gone = stored[0]["sentences"][0]
    erased = next(row["review_id"] for row in NIGHT if row["text"].startswith(gone))
    assert gone in on_disk(lake / "verdicts")
    keys = write_text(tmp_path / "keys.csv", f"review_id\n{erased}\nspanish\n")
    night = job("run", "--lake", lake, "--delete", keys)
    assert night["judge"]["reused"] == len(stored) - 1
    assert len(asked(server)) == PASSAGES - len(stored) - 1
    assert not [passage for passage in asked(server) if passage in stored]
    assert gone not in on_disk(lake) and "hervidor" not in str(asked(server))


def test_a_wrong_key_url_or_judge_changes_nothing(sasi, lake, server, tmp_path):
    before, night = versions(lake), write_rows(tmp_path / "new.jsonl", [review("new", rating=1)])
    with serving() as closed:
        pass
    for fault, options, cause in (
        (None, ("--judge-url", closed.url), "nothing answers"),
        ((401, "no"), (), "SASI_JUDGE_KEY"),
        (None, ("--judge", "small"), "failed the judge's exam"),
    ):
        server.fault = lambda request, fault=fault: fault
        result = sasi("run", night, "--lake", lake, *options)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert versions(lake) == before
    server.requests.clear()
    assert sasi("run", night, "--lake", lake, "--no-judge").exit_code == 0
    assert not server.requests and server.url not in (lake / "lake.json").read_text()


def test_batch_files_go_round(job, sasi, lake, server, tmp_path):
    requests, replies = tmp_path / "requests.jsonl", tmp_path / "replies.jsonl"
    assert job("judge", "--lake", lake, "--requests", requests)["passages"] == PASSAGES
    assert "not the requests" in sasi("judge", "--lake", lake, "--answers", requests).stderr
    lines = [{"custom_id": "lost", "response": None, "error": {"code": "batch_expired"}}]
    for request in map(json.loads, requests.read_text().splitlines()):
        passages = json.loads(request["body"]["messages"][-1]["content"])["passages"]
        response = {"status_code": 200, "body": completion(verdicts_for(passages))}
        lines.append({"custom_id": request["custom_id"], "response": response, "error": None})
    taken = job("judge", "--lake", lake, "--answers", write_rows(replies, lines[::-1]))["judge"]
    assert (taken["asked"], taken["reused"], taken["pending"]) == (PASSAGES, 0, 0)
    assert_judged(lake)
    assert not server.requests
