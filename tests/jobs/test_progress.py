import pytest

from sasi_jobs import progress


def test_a_library_prints_nothing_but_can_warn(capsys):
    with progress.stage("Reading"), pytest.warns(UserWarning, match="small corpus"):
        progress.note("half way")
        progress.warn("small corpus")
    assert capsys.readouterr() == ("", "")


def test_a_log_gets_plain_lines_on_stderr(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    with progress.shown(), progress.stage("Reading [/a].csv"):
        progress.warn("[red]as is")
    assert capsys.readouterr() == ("", "Reading [/a].csv ...\nWarning: [red]as is\n")


def test_a_terminal_gets_nested_stages_with_their_times(spark, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    with progress.shown(), progress.stage("Outer [/a]"), progress.stage("Inner", spark):
        spark.range(10).count()
    output, errors = capsys.readouterr()
    assert output == ""
    assert errors.index("Inner (") < errors.index("Outer [/a] (")
