import hashlib
import os
import tomllib
from pathlib import Path

import pyspark
import pytest

from sasi_core.errors import InputError
from sasi_jobs.errors import SetupError
from sasi_jobs.runtime import jars
from sasi_jobs.settings import Settings

CONTENT = b"a jar"
JAR = jars.Jar("org.example:tool:1.0", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Settings with a repository on disk and an empty cache, and the jar's place in the former."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "mvn").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "mvn").chmod(0o755)
    file = tmp_path / "repository/org/example/tool/1.0/tool-1.0.jar"
    file.parent.mkdir(parents=True)
    return Settings(maven_mirror=(tmp_path / "repository").as_uri(), jar_folder=None), file


@pytest.mark.slow
def test_a_jar_is_fetched_once(mirror):
    settings, file = mirror
    file.write_bytes(CONTENT)
    first = jars.resolve([JAR], settings)
    file.unlink()
    assert jars.resolve([JAR], settings) == first
    assert first[0].read_bytes() == CONTENT


@pytest.mark.slow
def test_a_wrong_jar_is_not_cached(mirror):
    settings, file = mirror
    file.write_bytes(b"<html>Please log in</html>")
    with pytest.raises(SetupError, match=r"checksum is wrong.*SASI_MAVEN_MIRROR"):
        jars.resolve([JAR], settings)
    assert not list(jars.cache_folder().iterdir())


@pytest.mark.slow
def test_maven_is_asked_for_what_the_repository_lacks(mirror, tmp_path):
    (tmp_path / "mvn").write_text("#!/bin/sh\nprintf 'a jar' > tool-1.0.jar\n")
    assert jars.resolve([JAR], mirror[0])[0].read_bytes() == CONTENT


def test_a_jar_folder_must_be_complete(tmp_path):
    settings = Settings(jar_folder=str(tmp_path))
    with pytest.raises(InputError, match=r"lacks tool-1\.0\.jar"):
        jars.resolve([JAR], settings)
    (tmp_path / JAR.name).write_bytes(CONTENT)
    assert jars.resolve([JAR], settings) == [tmp_path / JAR.name]


def test_the_pinned_jars_fit_the_python_packages():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    names = {jar.name for jar in jars.pinned("delta") + jars.pinned("s3")}
    (hadoop,) = Path(pyspark.__path__[0], "jars").glob("hadoop-client-api-*.jar")
    assert f"delta-spark=={jars.DELTA_VERSION}" in project["dependencies"]
    assert pyspark.__version__.startswith(jars.SPARK_SERIES)
    assert f"delta-spark_{jars.SPARK_SERIES}_2.13-{jars.DELTA_VERSION}.jar" in names
    assert hadoop.name.replace("client-api", "aws") in names
