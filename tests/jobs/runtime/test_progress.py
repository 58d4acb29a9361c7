import logging
import re

from sasi_jobs.cli.render.log import log_shown
from sasi_jobs.runtime import progress


def test_a_library_prints_nothing_and_logs(capsys, caplog):
    with caplog.at_level(logging.INFO, "sasi"), progress.stage("Reading"):
        progress.warn("100% of a small corpus")
    assert capsys.readouterr() == ("", "")
    assert caplog.record_tuples == [
        ("sasi", logging.INFO, "Reading ..."),
        ("sasi", logging.WARNING, "100% of a small corpus"),
    ]


def test_a_scheduler_gets_times_and_levels_on_stderr(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    with log_shown(), progress.stage("Reading [/a].csv"):
        progress.warn("[red]as is")
    output, errors = capsys.readouterr()
    assert output == ""
    timed = re.findall(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (.*)", errors, re.M)
    assert timed == ["INFO Reading [/a].csv ...", "WARNING [red]as is"]


def test_a_terminal_gets_nested_stages_with_their_times(spark, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    with log_shown(), progress.stage("Outer [/a]"), progress.stage("Inner", spark):
        spark.range(10).count()
    output, errors = capsys.readouterr()
    assert output == ""
    assert errors.index("Inner (") < errors.index("Outer [/a] (")
