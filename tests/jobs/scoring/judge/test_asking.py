"""`sasi score` with a judge."""

import json

import pandas as pd
from judge_server import serving

from sasi_jobs.scoring.judge.asking import on_an_executor

TEXTS = ["Oh great, it leaks. Bravo, just what I wanted!", "Oh wonderful, it broke. Thanks a lot!"]


def test_answers_outlast_the_scores(sasi, tmp_path):
    rows = [{"review_id": f"r{n}", "rating": 1, "text": text} for n, text in enumerate(TEXTS)]
    (file := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with serving() as server:
        flags = ("--judge", "large", "--judge-url", server.url, "--no-judge-exam", "--json")
        command = ("score", file, "--model", "hybrid", "--out", tmp_path / "out", *flags)
        first = json.loads(sasi(*command).stdout)["judge"]
        server.requests.clear()
        again = json.loads(sasi(*command).stdout)["judge"]
    assert (first["asked"], again["reused"], again["tokens"], server.requests) == (2, 2, 0, [])
    flagged = pd.read_parquet(tmp_path / "out").query("is_sarcastic")
    assert flagged[["text", "decided_by", "about"]].values.tolist() == [
        ["Bravo, just what I wanted!", "judge", "leaking"]
    ]


def test_calls_are_made_on_an_executor(spark):
    def task(_):
        from pyspark import TaskContext

        return TaskContext.get() is not None

    assert on_an_executor(spark)(task, None)
