"""Check `sasi run` under spark-submit on a standalone master that loses one of its two workers.

The executors get a bare interpreter and the packed environment. One worker is killed in the
middle of a task of the scoring step.
"""

import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import harness
import psutil
import pyarrow.parquet as pq
from harness import LOOPBACK, SCRIPTS, SPARK_HOME

# The wording depends on whether the driver first misses the executor or its worker.
TASK_LOST = re.compile(b"ExecutorLostFailure|while it was being computed, its executor exited")


def start_daemon(
    stack: ExitStack, role: str, log: Path, *arguments: str
) -> tuple[subprocess.Popen, int]:
    port, web_port = harness.free_ports(2)
    command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{role}"]
    command += ["--host", LOOPBACK, "--port", str(port), "--webui-port", str(web_port), *arguments]
    variables = {
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }
    process = stack.enter_context(harness.running(command, log, **variables))
    harness.wait_until(lambda: harness.listening(port), role, process)
    return process, port


def python_seconds(worker: subprocess.Popen) -> float:
    """The processor time that this worker's Python processes have used."""
    seconds = 0.0
    for child in psutil.Process(worker.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += child.cpu_times().user if child.name().startswith("python") else 0
    return seconds


def kill_one_while_scoring(
    workers: list[subprocess.Popen], job: subprocess.Popen, log: Path
) -> None:
    harness.wait_until(lambda: b"INFO Scoring with" in log.read_bytes(), "the scoring step", job)
    before = {worker: python_seconds(worker) for worker in workers}
    busy: list[subprocess.Popen] = []

    def found_busy() -> bool:
        # Loading the model alone takes several times this.
        busy.extend(w for w in workers if python_seconds(w) > before[w] + 0.2)
        return bool(busy)

    harness.wait_until(found_busy, "a scoring task", job)
    harness.kill(busy[0])
    print("Killed a worker and its executor in the middle of a scoring task.", flush=True)


def main() -> None:
    inputs = harness.parse_inputs(__doc__)
    with harness.workspace() as folder:
        archive, lake, log = folder / "environment.tar.gz", folder / "lake", folder / "driver.log"
        subprocess.run([SCRIPTS / "pack-environment", archive], check=True)
        with ExitStack() as stack:
            _, port = start_daemon(stack, "master.Master", folder / "master.log")
            url = f"spark://{LOOPBACK}:{port}"
            workers = [
                start_daemon(
                    stack,
                    "worker.Worker",
                    folder / f"{name}.log",
                    *("--cores", "1", "--memory", "2g", "--work-dir", str(folder / name), url),
                )[0]
                for name in ("first", "second")
            ]
            submit = [SCRIPTS / "spark-submit", "--environment", archive, "--master", url]
            for option in (f"spark.driver.host={LOOPBACK}", "spark.sql.shuffle.partitions=4"):
                submit += ["--conf", option]
            submit += ["--conf", "spark.databricks.delta.snapshotPartitions=2"]
            submit += ["--", "run", *inputs, "--lake", lake.as_uri()]
            bare_python = str(Path(sys.base_prefix, "bin", "python3"))
            job = stack.enter_context(harness.running(submit, log, PYSPARK_PYTHON=bare_python))

            kill_one_while_scoring(workers, job, log)
            if job.wait() != 0:
                sys.exit(f"FAILED: the job exited with {job.returncode}")
            if not TASK_LOST.search(log.read_bytes()):
                sys.exit("FAILED: the task ended before the kill, so nothing was proved")
        harness.sasi("export", "--lake", lake, "--table", "sentences", "--out", folder / "export")
        harness.require_same(pq.read_table(folder / "export"), harness.local_result(inputs, folder))


if __name__ == "__main__":
    main()
