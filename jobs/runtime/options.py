"""The Spark options that we set, and why."""

import os
import re
from pathlib import Path

from sasi_jobs.io import arrow_store
from sasi_jobs.runtime import class_archive, jars, java, machine, versions
from sasi_jobs.settings import Settings

# Spark runs a worker per core, so a thread pool inside one would only compete with the others.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)
# Set in the workers of a session that we start, which run no one else's code.
OWN_WORKER = "SASI_OWN_WORKER"
_MALLOC = {
    # Else glibc hands each chunk's arrays back to the system, and the next faults them in again.
    "MALLOC_MMAP_THRESHOLD_": 32 << 20,
    "MALLOC_TRIM_THRESHOLD_": 128 << 20,
    # A network reads all its weights for each batch, which is quicker from huge pages.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
# Growing the heap and the classes' space by small steps costs full collections and page faults.
# Huge pages are Linux's; elsewhere, Spark has told the JVM to pass over what it does not know.
_MEMORY = "-XX:MetaspaceSize=512m -XX:InitialRAMPercentage=5 -XX:+UseTransparentHugePages"
# A socket's path holds 103 bytes on macOS, and Spark's names for them take 43.
_LONGEST_SOCKET_FOLDER = 60
CATALOG = "spark.sql.catalog.spark_catalog"
DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
_DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    CATALOG: DELTA_CATALOG,
}


def is_local(master: str | None) -> bool:
    return master is None or master.partition("[")[0] == "local"


def everywhere(*, delta: bool) -> dict[str, str]:
    """What the jobs rely on, however Spark was started."""
    return {
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.showConsoleProgress": "false",
        **{f"spark.executorEnv.{name}": "1" for name in (*_THREAD_LIMITS, OWN_WORKER)},
        **{f"spark.executorEnv.{name}": str(value) for name, value in _MALLOC.items()},
        **(_DELTA if delta else {}),
    }


def for_launch(
    settings: Settings, master: str | None, *, delta: bool, s3: bool, brief: bool = False
) -> dict[str, str]:
    """All options of a JVM that we start. Our tuning gives way to the user's spark-defaults."""
    local = is_local(master)
    slots = _slots(master)
    tuning = {
        "spark.app.name": "sasi",
        "spark.driver.memory": f"{machine.heap_mb(slots, machine.memory_mb())}m",
        "spark.log.level": "INFO" if settings.verbose else "ERROR",
        # Else every Column expression walks the Python stack and calls the JVM to record it.
        "spark.python.sql.dataFrameDebugging.enabled": str(settings.verbose).lower(),
        # Inferring more filters takes the planner longer than they save, on our wide rows.
        "spark.sql.constraintPropagation.enabled": "false",
        # Lets a persisted frame's small partitions be merged, like those of any other.
        "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
        # One job generates more classes than the default 100, and would compile them over and over.
        "spark.sql.codegen.cache.maxEntries": "2000",
        # What we persist is mostly text, in which Spark's encodings would find nothing to save.
        "spark.sql.inMemoryColumnarStorage.compressed": "false",
        # So many reviews fit the processor's cache, through all the copies that persisting makes.
        "spark.sql.inMemoryColumnarStorage.batchSize": "1000",
        # A task holds a whole row group of the file it reads and of the one it writes: 128 MB each.
        "spark.hadoop.parquet.block.size": str(32 << 20),
        **(_local_tuning(slots, brief) if local else {}),
        **(s3_endpoint() if s3 else {}),
    }
    conf = tuning | users_defaults() | everywhere(delta=delta)
    conf["spark.master"] = master or f"local[{slots}]"
    if settings.driver_memory:
        conf["spark.driver.memory"] = settings.driver_memory
    # The archive needs Delta's jars on the class path, whether or not the job does.
    is_archived = local and not (s3 or settings.jar_folder) and class_archive.can_be_used()
    wanted = jars.needed("delta") if delta or is_archived else []
    wanted += jars.needed("s3") if s3 else []
    if files := jars.resolve(wanted, settings) if wanted else []:
        if is_archived and (archive := class_archive.path_for(files)).exists():
            option = f"'-XX:SharedArchiveFile={archive}'"
            _append(conf, "spark.driver.extraJavaOptions", " ", [option])
        _append(conf, "spark.driver.extraClassPath", os.pathsep, [str(file) for file in files])
        if not local:
            _append(conf, "spark.jars", ",", [file.as_uri() for file in files])
    return conf


def _append(conf: dict[str, str], key: str, separator: str, values: list[str]) -> None:
    conf[key] = separator.join([conf[key], *values] if key in conf else values)


def _slots(master: str | None) -> int:
    if found := re.match(r"local\[(\d+)", master or ""):
        return int(found[1])
    return machine.task_slots(machine.cores(), machine.memory_mb())


def _local_tuning(slots: int, brief: bool) -> dict[str, str]:
    # A batch job wants throughput, not short pauses. The JVM refuses a second collector.
    collector = "" if java.has_option(r"\+Use\w+GC\b") else "-XX:+UseParallelGC"
    # On little data, the optimising compiler takes a third of the time and never earns it back.
    compiler = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m" if brief else ""
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": f"{_MEMORY} {collector} {compiler}".strip(),
        "spark.ui.enabled": "false",
        # Each query's plan is written out, again after every stage, for a page that is not there.
        "spark.sql.ui.explainMode": "simple",
        "spark.sql.maxPlanStringLength": "1000",
        # The defaults, 200 and 50, are a cluster's: here they only add empty tasks.
        "spark.sql.shuffle.partitions": str(2 * slots),
        "spark.databricks.delta.snapshotPartitions": "1",
        # A shuffle crosses no network here, and is read back from the page cache.
        "spark.shuffle.compress": "false",
        "spark.shuffle.checksum.enabled": "false",
        "spark.shuffle.file.buffer": "256k",
        # Else a merge sorts all of a table's keys to join them with one night's. Such a join cannot
        # spill, and a compressed shuffle, as on a cluster, understates what it will need.
        "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold": "64m",
        # Every sort and aggregate clears at least one page, of 64 MB unless told otherwise.
        "spark.buffer.pageSize": "4m",
        # A large sort takes all it may, 0.6 of the heap. What it spills stays in the page cache.
        "spark.memory.fraction": "0.35",
        # Else a class loader is made per session, and no generated code is ever found cached.
        "spark.sql.artifact.isolation.enabled": "false",
    }


def in_private_folder(folder: str, conf: dict[str, str]) -> dict[str, str]:
    """With no metastore, Spark would still leave an empty `spark-warehouse` where it is run."""
    has_metastore = "spark.sql.catalogImplementation" in conf
    return _unix_sockets(folder) | ({} if has_metastore else {"spark.sql.warehouse.dir": folder})


def _unix_sockets(private_folder: str) -> dict[str, str]:
    """Talk to Python without TCP. Spark checks no secret then, so only we may open the folder.

    Over loopback, Linux can stall for good once the JVM has overfilled a busy worker's buffer.
    """
    if not versions.HAS_UNIX_SOCKETS or len(os.fsencode(private_folder)) > _LONGEST_SOCKET_FOLDER:
        return {}
    return {
        "spark.python.unix.domain.socket.enabled": "true",
        "spark.python.unix.domain.socket.dir": private_folder,
    }


def s3_endpoint() -> dict[str, str]:
    """Send Hadoop to the S3 server that the AWS variables name."""
    conf = {}
    if endpoint := arrow_store.s3_endpoint():
        conf["spark.hadoop.fs.s3a.endpoint"] = endpoint
        conf["spark.hadoop.fs.s3a.path.style.access"] = "true"
        # Asked to check the ETag, some servers refuse to copy a file that was uploaded in parts.
        conf["spark.hadoop.fs.s3a.change.detection.mode"] = "client"
    if region := arrow_store.s3_region():
        conf["spark.hadoop.fs.s3a.endpoint.region"] = region
    return conf


def users_defaults() -> dict[str, str]:
    """The options in `$SPARK_CONF_DIR/spark-defaults.conf`."""
    folder = os.environ.get("SPARK_CONF_DIR")
    if not folder or not (file := Path(folder, "spark-defaults.conf")).is_file():
        return {}
    text = re.sub(r"\\\n\s*", "", file.read_text())
    return dict(re.findall(r"^[ \t]*(spark\.[^\s=]+)[ \t=]+(.*?)[ \t]*$", text, re.MULTILINE))
