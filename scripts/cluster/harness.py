"""What the cluster checks share: servers on loopback, and comparing results with a local run."""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark

import sasi_core
from sasi_jobs.runtime.java import find_java

LOOPBACK = "127.0.0.1"
SCRIPTS = Path(__file__).parents[1]
SAMPLE = Path(sasi_core.__path__[0], "data", "sample")
SPARK_HOME = Path(pyspark.__path__[0])
SASI = [sys.executable, "-m", "sasi_jobs"]

Command = Sequence[str | Path]


def parse_inputs(description: str | None) -> list[str]:
    """The input arguments for a sasi command: the user's files, or the bundled sample."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("reviews", nargs="?", help="default: the bundled sample")
    parser.add_argument("--products")
    given = parser.parse_args()
    if given.reviews is None:
        return [str(SAMPLE / "reviews.jsonl"), "--products", str(SAMPLE / "products.csv")]
    return [given.reviews, *(["--products", given.products] if given.products else [])]


@contextmanager
def workspace() -> Iterator[Path]:
    """A folder for data and logs, which is kept if the check fails."""
    os.environ.update(
        JAVA_HOME=str(find_java().home), SPARK_LOCAL_IP=LOOPBACK, SPARK_SCALA_VERSION="2.13"
    )
    os.environ.pop("SPARK_HOME", None)
    # Unwind on SIGTERM too, so that no server outlives the check.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="sasi-cluster-"))
    print(f"Logs are in {folder} until the check passes.", file=sys.stderr)
    yield folder
    shutil.rmtree(folder)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def running(command: Command, log: Path, **variables: str) -> Iterator[subprocess.Popen]:
    """A background process that ends, with its children, when the block does."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            kill(process)


def kill(process: subprocess.Popen) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def wait_until(ready: Callable[[], bool], what: str, process: subprocess.Popen) -> None:
    deadline = time.monotonic() + 1800
    while not ready():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"FAILED: waited in vain for {what}")
        time.sleep(0.05)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def sasi(*arguments: str | Path) -> str:
    print("$ sasi", *arguments, flush=True)
    return subprocess.run([*SASI, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def local_result(inputs: list[str], folder: Path) -> pa.Table:
    sasi("score", *inputs, "--out", folder / "local")
    return pq.read_table(folder / "local")


def require_same(found: pa.Table, expected: pa.Table) -> None:
    """Exit unless the tables hold the same rows, to the last bit, in any order."""
    keys = [name for name in ("product_id", "review_id", "position") if name in found.schema.names]
    order = [(name, "ascending") for name in keys]
    found, expected = found.sort_by(order), expected.sort_by(order)
    if not expected.num_rows or found.num_rows != expected.num_rows:
        sys.exit(f"FAILED: {found.num_rows:,} rows, against {expected.num_rows:,} locally")
    for field in expected.schema:
        if not found[field.name].cast(field.type).equals(expected[field.name]):
            sys.exit(f"FAILED: the column {field.name} differs from the local result")
    print(f"PASSED: the same {found.num_rows:,} rows as the local result")
