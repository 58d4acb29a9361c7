"""The shipped tables: gzipped JSON, rebuilt by scripts/rebuild/irony_tables.py."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

from sasi_core.errors import InputError

FORMAT = 1
FOLDER = Path(__file__).parent / "data"


@cache
def load_table(name: str) -> Any:
    path = FOLDER / f"{name}.json.gz"
    stored = json.loads(gzip.decompress(path.read_bytes()))
    if stored["format"] > FORMAT:
        raise InputError(f"{path}: format {stored['format']} needs a newer version of sasi")
    return stored["table"]


def save_table(name: str, table: Any) -> None:
    """Equal tables give equal bytes, so that a rebuild shows up in git only if it differs."""
    text = json.dumps({"format": FORMAT, "table": table}, sort_keys=True, separators=(",", ":"))
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    load_table.cache_clear()


def written_rows(name: str) -> list[list[str]]:
    """The rows of one of the project's own tab-separated word lists."""
    lines = (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
