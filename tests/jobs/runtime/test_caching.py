import os
import tempfile
from pathlib import Path

import pytest

from sasi_jobs.runtime.caching import cached
from sasi_jobs.scoring.shipping import ship


@pytest.mark.skipif("SPARK_REMOTE" not in os.environ, reason="needs Spark Connect")
def test_caching_leaves_no_copy_of_the_model_on_a_connect_server(spark, shipped):
    def copies():
        """The server is on this machine."""
        return set(Path(tempfile.gettempdir()).glob("artifacts-*/*/files/sasi-paper-*"))

    ship(spark, shipped("paper"))
    before = copies()
    assert before
    with cached(spark.range(7)) as frame:
        assert frame.count() == 7
        assert frame.storageLevel.useMemory
        assert copies() <= before
