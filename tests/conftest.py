"""Fixtures for the whole suite. Spark starts once, and only if a test needs it."""

import os
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

from sasi_jobs.cli import main

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
COMMANDS_WITHOUT_SPARK = {"explain", "evaluate", "interpret", "strategies"}
# These say where this machine gets its downloads. Any other setting would change results.
MACHINE_SETTINGS = {"SASI_JAR_FOLDER", "SASI_MAVEN_MIRROR", "SASI_BASE_MODEL"}


def pytest_configure():
    for name in [name for name in os.environ if name.startswith("SASI_")]:
        if name not in MACHINE_SETTINGS:
            del os.environ[name]
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:ReservedCodeCacheSize=512m")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip what needs a JVM or is slow")


def pytest_runtest_setup(item):
    if item.config.getoption("quick") and item.get_closest_marker("slow"):
        pytest.skip("--quick leaves out slow tests")
    if "SPARK_REMOTE" in os.environ and item.get_closest_marker("classic"):
        pytest.skip("needs a JVM of its own, and this is Spark Connect")


@pytest.fixture(scope="session")
def spark(pytestconfig, request):
    if pytestconfig.getoption("quick"):
        pytest.skip("--quick starts no JVM")
    from sasi_jobs.runtime.session import spark_session
    from sasi_jobs.settings import Settings

    master = os.environ.get("SPARK_REMOTE", "local[2]")
    # The JVM's optimising compiler halves a night's time, but takes eight minutes to repay itself.
    brief = len(request.session.items) < 500
    with spark_session(Settings(master=master), delta=True, brief=brief) as session:
        session.conf.set("spark.sql.shuffle.partitions", "1")
        # On a few rows, planning again after each stage is most of a query's time.
        session.conf.set("spark.sql.adaptive.enabled", "false")
        # So is compiling it. The commands that tests start in processes of their own still do.
        session.conf.set("spark.sql.codegen.wholeStage", "false")
        session.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        session.conf.set("spark.sql.constraintPropagation.enabled", "false")
        # Delta keeps megabytes of plans for each table, and the tests make hundreds of them.
        session.conf.set("spark.databricks.delta.delta.log.cacheSize", "50")
        yield session


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sasi(request):
    """Runs the command line in this process: `sasi("score", path, "--out", out)`."""

    def run(*arguments, input=None, env=None):
        words = [str(argument) for argument in arguments]
        if words and words[0] not in COMMANDS_WITHOUT_SPARK and words[-1] != "--help":
            request.getfixturevalue("spark")
        return CliRunner().invoke(main, words, input=input, env=env, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def shipped():
    """Opens each shipped model once, since building its graph takes seconds."""
    from sasi_core import load_model

    @cache
    def opened(name):
        if name == "deep":
            pytest.importorskip("safetensors", reason="needs the deep extra")
        return load_model(name)

    return opened
