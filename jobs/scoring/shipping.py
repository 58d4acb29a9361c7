"""Gets a model to the executors once, and has each worker decode it once."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any
from weakref import WeakKeyDictionary, finalize

from pyspark.sql import SparkSession

from sasi_core.encoder import runtime
from sasi_core.models.base.model import Model, Options
from sasi_core.models.loading import from_files
from sasi_jobs.runtime.options import OWN_WORKER
from sasi_jobs.runtime.versions import is_connect

_shipped: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()  # on the driver
_decoded: dict[str, Model] = {}  # in a worker, which Spark reuses from task to task


class _OnDisk(Mapping[str, bytes]):
    """A model's files, each read when it is wanted, so that no network is in memory twice."""

    def __init__(self, files: Mapping[str, IO[bytes]]) -> None:
        self._files = files

    def __getitem__(self, name: str) -> bytes:
        self._files[name].seek(0)
        return self._files[name].read()

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


@dataclass(frozen=True)
class ModelHandle:
    """What a task carries: small, whatever the model's size."""

    scoring_id: str
    options: Options
    source: Any  # a broadcast variable; under Spark Connect, each file's artifact name

    def open(self) -> Model:
        if self.scoring_id not in _decoded:
            _decoded.clear()
            runtime.gpu = _tasks_gpu()
            runtime.scratch = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0] or None
            model = from_files(_OnDisk(self._files()), "the shipped model", self.options)
            if model.scoring_id != self.scoring_id:
                raise RuntimeError("the workers' version of sasi scores differently")
            if model.interpret and OWN_WORKER in os.environ:
                _import_spacy_without_torch()
            _decoded[self.scoring_id] = model
        return _decoded[self.scoring_id]

    def _files(self) -> dict[str, IO[bytes]]:
        if isinstance(self.source, dict):
            from pyspark import SparkFiles  # A worker has it, and a thin client does not.

            return {n: Path(SparkFiles.get(a)).open("rb") for n, a in self.source.items()}
        # Spark holds on to this dict, so the bytes are freed only by being replaced in it.
        files = self.source.value
        for name, content in files.items():
            if isinstance(content, bytes):
                files[name] = tempfile.TemporaryFile(dir=runtime.scratch)  # noqa: SIM115
                files[name].write(content)
        return files


def _import_spacy_without_torch() -> None:
    """spaCy imports PyTorch wherever it is installed: 450 MB that our pipeline never uses."""
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import_module("spacy")
        finally:
            del sys.modules["torch"]


def _tasks_gpu() -> int | None:
    """The one that `spark.task.resource.gpu.amount` got for this task, if any."""
    from pyspark import TaskContext

    task = TaskContext.get()
    given = task.resources().get("gpu") if task else None
    return int(given.addresses[0]) if given and given.addresses[0].isdigit() else None


def ship(spark: SparkSession, model: Model) -> ModelHandle:
    sent = _shipped.setdefault(spark, {})
    key = model.model_id + "-interpreting" * model.interpret
    if key not in sent:
        if is_connect(spark):
            sent[key] = _as_artifacts(spark, key, model)
        else:
            sent[key] = spark.sparkContext.broadcast(model.runtime_files())
    return ModelHandle(model.scoring_id, Options(**model.options), sent[key])


def _as_artifacts(spark: SparkSession, key: str, model: Model) -> dict[str, str]:
    """Spark Connect has no broadcast variables."""
    folder = Path(tempfile.mkdtemp(prefix="sasi-model-"))
    finalize(spark, shutil.rmtree, folder, ignore_errors=True)
    names = {}
    for name, content in model.runtime_files().items():
        names[name] = f"sasi-{key}-{name}"
        (folder / names[name]).write_bytes(content)
        spark.addArtifact(str(folder / names[name]), file=True)
    return names
