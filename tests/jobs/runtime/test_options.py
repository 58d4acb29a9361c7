import pytest

from sasi_jobs.ingest.files.listing import is_small
from sasi_jobs.runtime import class_archive, jars, machine, options
from sasi_jobs.settings import Settings


def launch_options(master=None, delta=False, **settings):
    return options.for_launch(Settings(**settings), master, delta=delta, s3=False)


def test_a_local_spark_stays_on_loopback_and_needs_no_jars(tmp_path):
    conf = launch_options(jar_folder=str(tmp_path))
    assert conf["spark.driver.bindAddress"] == "127.0.0.1"
    assert not {"spark.driver.extraClassPath", "spark.sql.extensions"} & set(conf)


def test_a_cluster_gets_the_jars_and_none_of_the_local_tuning():
    conf = launch_options("yarn", delta=True)
    assert "delta-spark" in conf["spark.jars"]
    assert not {"spark.driver.bindAddress", "spark.sql.shuffle.partitions"} & set(conf)


def test_the_users_spark_defaults_beat_our_tuning_but_not_the_time_zone(tmp_path, monkeypatch):
    (tmp_path / "spark-defaults.conf").write_text(
        "# spark.ui.enabled true\n"
        "spark.sql.shuffle.partitions   77\n"
        "spark.driver.extraClassPath=/opt/mine.jar\n"
        "spark.sql.session.timeZone Asia/Tokyo\n"
    )
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    conf = launch_options(delta=True)
    assert conf["spark.sql.shuffle.partitions"] == "77"
    assert conf["spark.driver.extraClassPath"].startswith("/opt/mine.jar:")
    assert (conf["spark.ui.enabled"], conf["spark.sql.session.timeZone"]) == ("false", "UTC")


@pytest.mark.parametrize(
    ("cores", "memory", "slots", "heap"),
    [(2, 24_576, 2, 2560), (16, 4096, 3, 2048), (64, 262_144, 64, 50_176), (1, 900, 1, 512)],
)
def test_spark_is_sized_to_the_machine(cores, memory, slots, heap):
    assert machine.task_slots(cores, memory) == slots
    assert machine.heap_mb(slots, memory) == heap


def test_only_a_brief_local_job_does_without_the_optimising_compiler(tmp_path):
    def is_quick_start(master, sources):
        conf = options.for_launch(
            Settings(), master, delta=False, s3=False, brief=is_small(sources)
        )
        return "TieredStopAtLevel" in conf.get("spark.driver.extraJavaOptions", "")

    with (tmp_path / "half.csv").open("wb") as file:
        file.truncate(10_000_000)
    assert is_quick_start(None, [file.name, None])
    assert not is_quick_start(None, [file.name, str(tmp_path)])
    assert not is_quick_start(None, ["table:reviews"])
    assert not is_quick_start("yarn", [file.name])


def test_the_class_archive_is_used_only_where_it_fits(tmp_path, monkeypatch):
    files = jars.resolve(jars.needed("delta"), Settings())
    monkeypatch.setattr(jars, "cache_folder", lambda: files[0].parent)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert "SharedArchiveFile" not in str(launch_options())
    (archive := class_archive.path_for(files)).parent.mkdir(parents=True)
    archive.touch()
    assert str(archive) in launch_options()["spark.driver.extraJavaOptions"]
    assert "SharedArchiveFile" not in str(launch_options("yarn"))
    with monkeypatch.context() as watched:
        watched.setenv("JAVA_TOOL_OPTIONS", "-javaagent:metrics.jar")
        assert "SharedArchiveFile" not in str(launch_options())
    archive.rename(class_archive.path_for(files[1:]))
    assert "SharedArchiveFile" not in str(launch_options())


@pytest.mark.parametrize("variable", ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS"])
def test_the_users_collector_is_the_only_one(monkeypatch, variable):
    assert "UseParallelGC" in launch_options()["spark.driver.extraJavaOptions"]
    monkeypatch.setenv(variable, "-XX:+UseG1GC")
    assert "UseParallelGC" not in launch_options()["spark.driver.extraJavaOptions"]
