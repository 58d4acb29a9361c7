"""`sasi tune`."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click

from sasi_jobs.cli import common


@click.command("tune")
@common.common_options
def command(as_json: bool, **flags: Any) -> None:
    """Make a local Spark start faster from now on.

    It plays a night on the bundled sample, and archives the Java classes that this loads, in the
    cache folder. That takes about 90 seconds and 230 MB. Repeat it after upgrading Spark or Java.
    """
    from importlib.resources import files

    from sasi_jobs.errors import SetupError
    from sasi_jobs.lake.night.run import run
    from sasi_jobs.runtime import class_archive, jars, progress
    from sasi_jobs.runtime.java import find_java
    from sasi_jobs.runtime.session import spark_session

    settings = common.settings_from(flags).model_copy(
        update={"master": "local[2]", "jar_folder": None}
    )
    archive = class_archive.path_for(jars.resolve(jars.needed("delta"), settings))
    if not archive.exists():
        for outdated in class_archive.of_this_environment():
            outdated.unlink()
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=archive.parent) as place:
            listed, made, lake = (Path(place, name) for name in ("classes", "archive", "lake"))
            os.environ["SPARK_SUBMIT_OPTS"] = f"'-XX:DumpLoadedClassList={listed}'"
            with spark_session(settings, delta=True, brief=True) as spark:
                sample = str(files("sasi_core") / "data" / "sample" / "reviews.jsonl")
                run(spark, sample, lake, model="hybrid", settings=settings)
                edited = spark.read.format("delta").load(f"{lake}/reviews").limit(1)
                run(
                    spark,
                    edited.selectExpr("review_id", "product_id", "'Fine.' AS text"),
                    lake,
                    force=True,
                )
                asked = "SELECT reflect('java.lang.System', 'getProperty', 'java.class.path')"
                class_path = spark.sql(asked).collect()[0][0]
            options = [f"-XX:SharedClassListFile={listed}", f"-XX:SharedArchiveFile={made}"]
            dump = [
                str(find_java().home / "bin" / "java"),
                "-Xshare:dump",
                *options,
                "-cp",
                class_path,
            ]
            with progress.stage("Archiving the classes"):
                done = subprocess.run(dump, capture_output=True, text=True, check=False)
            if done.returncode:
                raise SetupError(
                    f"This Java makes no archive: {(done.stdout + done.stderr)[-300:]}"
                )
            made.rename(archive)
    line = f"Spark now starts from {archive}."
    common.emit(
        {"archive": str(archive)}, as_json, lambda console: console.print(line, soft_wrap=True)
    )
