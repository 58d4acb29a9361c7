"""Pack sasi and its libraries, exactly as installed here, into an archive for executors.

The executors bring the interpreter: the same Python minor version, system and processor.
"""

import argparse
import sys
import tarfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import sasi_core
import sasi_jobs

SUPPLIED_BY_SPARK = {"pyspark", "py4j"}


def required(extras: list[str]) -> set[str]:
    """The names of all that sasi needs with these extras, directly or not."""
    pending = [("sasi", extra) for extra in ["", *extras]]
    if "irony" in extras:
        pending.append(("en-core-web-sm", ""))
    seen = set()
    while pending:
        name, extra = item = pending.pop()
        if item in seen or name in SUPPLIED_BY_SPARK:
            continue
        seen.add(item)
        for need in map(Requirement, metadata.requires(name) or []):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(need.name), each) for each in ["", *need.extras]]
    return {name for name, _ in seen}


def files(names: set[str]) -> Iterator[tuple[Path, str]]:
    """Each file or folder to pack, with its name in the archive."""
    # An editable install records no source files, so ours are taken from where they are.
    for package in (sasi_core, sasi_jobs):
        yield Path(package.__path__[0]), package.__name__
    for name in sorted(names):
        for file in metadata.files(name) or []:
            wanted = (
                file.parts[0].endswith(".dist-info") if name == "sasi" else file.parts[0] != ".."
            )
            if wanted and Path(file.locate()).is_file():
                yield Path(file.locate()), str(file)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/pack-environment", description=__doc__)
    parser.add_argument("archive", type=Path, help="the file to write, ending in .tar.gz")
    parser.add_argument("--extra", action="append", default=[], choices=["deep", "irony"])
    arguments = parser.parse_args()
    if not arguments.archive.name.endswith(".tar.gz"):
        parser.error("Spark unpacks by the file's name, which must end in .tar.gz")
    try:
        names = required(arguments.extra)
    except metadata.PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; run scripts/setup --all")
    with tarfile.open(arguments.archive, "w:gz", compresslevel=1, dereference=True) as archive:
        for path, name in files(names):
            archive.add(path, name)
    size = arguments.archive.stat().st_size // 2**20
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    print(f"{arguments.archive}: {len(names)} packages, {size} MB, for Python {python}")


if __name__ == "__main__":
    main()
