"""Run a command with SPARK_REMOTE naming a Spark Connect server, with Delta, on loopback.

python scripts/cluster/connect.py sasi demo
"""

import os
import subprocess
import sys
from pathlib import Path

import harness
from harness import LOOPBACK, SPARK_HOME

from sasi_jobs.runtime import options
from sasi_jobs.settings import Settings


def server_command(port: int, folder: Path) -> list[str | Path]:
    conf = options.for_launch(Settings(), "local[2]", delta=True, s3=False, brief=True)
    conf |= {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": str(port),
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        # A client's files, such as a model's, need it.
        "spark.sql.artifact.isolation.enabled": "true",
    }
    return [
        SPARK_HOME / "bin" / "spark-submit",
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *(word for name, value in conf.items() for word in ("--conf", f"{name}={value}")),
        "spark-internal",
    ]


def main(command: list[str]) -> None:
    with harness.workspace() as folder:
        (port,) = harness.free_ports(1)
        start, log = server_command(port, folder), folder / "server.log"
        with harness.running(start, log, PYSPARK_PYTHON=sys.executable) as server:
            harness.wait_until(lambda: harness.listening(port), "the Connect server", server)
            remote = {"SPARK_REMOTE": f"sc://{LOOPBACK}:{port}"}
            if code := subprocess.run(command, env=os.environ | remote, check=False).returncode:
                sys.exit(code)


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
