import json
from contextlib import ExitStack
from dataclasses import astuple
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sasi_jobs.ingest.reading import read_inputs
from sasi_jobs.runtime.session import with_options
from sasi_jobs.runtime.versions import to_arrow
from sasi_jobs.settings.inputs import InputSettings


@pytest.fixture
def read(spark):
    def read(reviews, products=None, **settings):
        with read_inputs(spark, reviews, products, InputSettings(**settings)) as inputs:
            return SimpleNamespace(
                reviews=sorted(to_arrow(inputs.reviews).to_pylist(), key=str),
                products=products and {p.product_id: p for p in inputs.products.collect()},
                rejected=inputs.counts.rejected and sorted(inputs.rejected.collect(), key=str),
                counts=astuple(inputs.counts)[:4],
                inputs=inputs,
            )

    return read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pa.Table):
            pq.write_table(content, path)
            return str(path)
        text = content if isinstance(content, str | bytes) else "\n".join(map(json.dumps, content))
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return str(path)

    return write


@pytest.fixture
def setting(spark):
    """Changes the shared session for one test."""
    with ExitStack() as changes:
        yield lambda key, value: changes.enter_context(with_options(spark, {key: value}))
