"""An archive of Spark's and Delta's classes, which the JVM maps instead of loading them.

This is the JVM's class-data sharing. An archive fits only the Java and the jars that it was made
with, in their order, so its name is a hash of those.
"""

import hashlib
import os
import sys
from pathlib import Path

import pyspark

from sasi_jobs.runtime import machine
from sasi_jobs.runtime.java import find_java, has_option

# Each of these would put another folder on the class path, ahead of Spark's jars or after them.
_OTHER_CLASS_PATH = ("SPARK_CONF_DIR", "HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_DIST_CLASSPATH")
# Java 17 can crash when it shows an archived class to an agent or to the flight recorder.
_AGENT = r"-(java)?agent|StartFlightRecording"


def path_for(delta_jars: list[Path]) -> Path:
    own = [find_java().home / "lib" / "modules", Path(pyspark.__file__).with_name("jars")]
    state = [(str(each), each.stat().st_mtime_ns) for each in [*own, *delta_jars] if each.exists()]
    return machine.cache_folder() / "classes" / f"{_digest(sys.prefix)}-{_digest(state)}.jsa"


def can_be_used() -> bool:
    is_plain = not has_option(_AGENT) and not any(map(os.environ.get, _OTHER_CLASS_PATH))
    return is_plain and bool(of_this_environment())


def of_this_environment() -> list[Path]:
    return list((machine.cache_folder() / "classes").glob(f"{_digest(sys.prefix)}-*.jsa"))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
