"""Runs whole commands at one and at ten times the corpus, and on one core and on two.

    python scripts/benchmarks/scale.py [--data DATA] [train] [score] [run] [cores]

Times include starting Spark. Memory is the peak resident size, sampled five times a second.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import corpus
import psutil

COMMANDS = {"train": "--out", "score": "--out", "run": "--lake"}
SIZES = {"1x": (1, False), "10x": (10, False), "10x skewed": (10, True)}


def measured(command: str, data: Path, *prefix: str) -> dict[str, float]:
    """Seconds, and the megabytes of the Python driver, the JVM and the largest Python worker."""
    peaks = dict.fromkeys(("driver_mb", "jvm_mb", "worker_mb"), 0)
    with tempfile.TemporaryDirectory() as out:
        words = [command, data / "reviews", "--products", data / "products.csv"]
        words += ["--method" if command == "train" else "--model", "hybrid"]
        started = time.perf_counter()
        job = psutil.Popen(
            [*prefix, sys.executable, "-m", "sasi_jobs", *words, COMMANDS[command], f"{out}/out"],
            stdout=subprocess.DEVNULL,
        )
        while job.poll() is None:
            with suppress(psutil.Error):
                for process in (job, *job.children(recursive=True)):
                    child = "jvm_mb" if process.name() == "java" else "worker_mb"
                    role = "driver_mb" if process is job else child
                    # A JVM that forks to run a command shows its own size for an instant.
                    if role != "worker_mb" or "python" in process.name():
                        peaks[role] = max(peaks[role], process.memory_info().rss >> 20)
            time.sleep(0.2)
        if job.returncode:
            sys.exit(f"sasi {command} failed on {data}")
        return {"seconds": round(time.perf_counter() - started, 1), **peaks}


def compare(parts: list[str], data: Path) -> dict[str, dict[str, float]]:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for size, (times, skew) in SIZES.items():
            corpus.write_corpus(Path(folder, size), times, skew=skew, data=data)
            for command in filter(parts.__contains__, COMMANDS):
                results[f"{command}, {size}"] = result = measured(command, Path(folder, size))
                print(command, size, result, file=sys.stderr, flush=True)
        available = sorted(os.sched_getaffinity(0))
        for cores in (1, 2) if "cores" in parts else ():
            pinned = ("taskset", "-c", ",".join(map(str, available[:cores])))
            results[f"score, 10x, {cores} core"] = measured("score", Path(folder, "10x"), *pinned)
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n\n")[0])
    parser.add_argument("parts", nargs="*", default=[*COMMANDS, "cores"])
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    print(json.dumps(compare(**vars(parser.parse_args())), indent=2))
