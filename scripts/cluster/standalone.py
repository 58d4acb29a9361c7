"""Check `sasi run` under spark-submit on a standalone master that loses one of its two workers.

The executors get a bare interpreter and the packed environment. One worker is killed in the
middle of a task of the scoring step.
"""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import harness
import pyarrow.parquet as pq
from harness import LOOPBACK, SCRIPTS, SPARK_HOME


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


def is_scoring(worker: Path, driver_log: Path) -> bool:
    """Whether the job is at its scoring step, with a task unfinished on this worker."""
    if "\nScoring" not in driver_log.read_text(errors="replace"):
        return False
    log = "".join(file.read_text(errors="replace") for file in worker.glob("app-*/*/stderr"))
    started = set(re.findall(r"Running task .*\(TID (\d+)\)", log))
    return bool(started - set(re.findall(r"Finished task .*\(TID (\d+)\)", log)))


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
                for name in ("doomed", "survivor")
            ]
            submit = [SCRIPTS / "spark-submit", "--environment", archive, "--master", url]
            for option in (f"spark.driver.host={LOOPBACK}", "spark.sql.shuffle.partitions=4"):
                submit += ["--conf", option]
            submit += ["--conf", "spark.databricks.delta.snapshotPartitions=2"]
            submit += ["--", "run", *inputs, "--lake", lake.as_uri()]
            bare_python = str(Path(sys.base_prefix, "bin", "python3"))
            job = stack.enter_context(harness.running(submit, log, PYSPARK_PYTHON=bare_python))

            harness.wait_until(lambda: is_scoring(folder / "doomed", log), "scoring to start", job)
            harness.kill(workers[0])
            print("Killed a worker and its executor in the middle of a task.", flush=True)
            if job.wait() != 0:
                sys.exit(f"FAILED: the job exited with {job.returncode}")
            if "ExecutorLostFailure" not in log.read_text(errors="replace"):
                sys.exit("FAILED: the task ended before the kill, so nothing was proved")
        harness.sasi("export", "--lake", lake, "--table", "sentences", "--out", folder / "export")
        harness.require_same(pq.read_table(folder / "export"), harness.local_result(inputs, folder))


if __name__ == "__main__":
    main()
