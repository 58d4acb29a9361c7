"""Times whole commands, as a user waits for them, and watches their memory."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

import psutil

ROUNDS = 3
SASI = (sys.executable, "-m", "sasi_jobs")
_TEN_ROWS = """
from pyspark.sql import SparkSession
SparkSession.builder.config("spark.ui.enabled", False).getOrCreate().range(10).count()
"""


def measured(*command: object) -> dict[str, Any]:
    """Seconds, the peak megabytes of the Python driver, the JVM and the largest Python worker,
    sampled twice a second, and what the command printed as JSON."""
    peaks = dict.fromkeys(("driver_mb", "jvm_mb", "worker_mb"), 0)
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        job = psutil.Popen(list(map(str, command)), stdout=output)
        while True:
            with suppress(psutil.Error):
                for process in (job, *job.children(recursive=True)):
                    child = "jvm_mb" if process.name() == "java" else "worker_mb"
                    role = "driver_mb" if process is job else child
                    # A JVM that forks to run a command shows its own size for an instant.
                    if role != "worker_mb" or "python" in process.name():
                        peaks[role] = max(peaks[role], process.memory_info().rss >> 20)
            with suppress(psutil.TimeoutExpired):
                if job.wait(0.5):
                    raise subprocess.CalledProcessError(job.returncode, job.args)
                break
        seconds = round(time.perf_counter() - started, 1)
        output.seek(0)
        return {"seconds": seconds, **peaks, "result": json.loads(output.read() or "{}")}


def median_of(rounds: list[float]) -> dict[str, Any]:
    return {"seconds": statistics.median(rounds), "rounds": rounds}


def sasi(*words: object) -> dict[str, Any]:
    return measured(*SASI, *words, "--json")


def bare_spark() -> dict[str, Any]:
    """Starting a plain PySpark, with no Delta, and counting ten rows."""
    return measured(sys.executable, "-c", _TEN_ROWS)
