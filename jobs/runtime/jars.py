"""The jars that Delta Lake and S3 need, fetched once and checked against pinned checksums.

Spark's own resolver (`--packages`) would ask Maven at every start, and bring 26 more jars that
Spark already has in newer versions. `python -m` this module to print the jars for `--jars`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from sasi_core.errors import InputError
from sasi_jobs import progress
from sasi_jobs.errors import SetupError
from sasi_jobs.settings import Settings, load_settings

MAVEN_CENTRAL = "https://repo1.maven.org/maven2"
SPARK_SERIES = "4.2"
DELTA_VERSION = "4.4.1"


@dataclass(frozen=True)
class Jar:
    coordinate: str
    sha256: str

    @property
    def name(self) -> str:
        _, artifact, version = self.coordinate.split(":")
        return f"{artifact}-{version}.jar"

    @property
    def repository_path(self) -> str:
        group, artifact, version = self.coordinate.split(":")
        return f"{group.replace('.', '/')}/{artifact}/{version}/{self.name}"

    def matches(self, file: Path) -> bool:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


def pinned(purpose: str) -> list[Jar]:
    """The jars for "delta" or for "s3"."""
    lines = (Path(__file__).parent / "data" / f"{purpose}-jars.txt").read_text().splitlines()
    return [Jar(*line.split()) for line in lines if not line.startswith("#")]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sasi", "jars")


def resolve(jars: Sequence[Jar], settings: Settings) -> list[Path]:
    """Local files for the jars: from the user's folder if one is set, else through the cache."""
    if settings.jar_folder:
        return _from_folder(jars, Path(settings.jar_folder).expanduser().resolve())
    folder = cache_folder()
    if missing := [jar for jar in jars if not (folder / jar.name).is_file()]:
        with progress.stage(f"Fetching {len(missing)} jars into {folder}, this once"):
            for jar in missing:
                _fetch(jar, folder, settings.maven_mirror or MAVEN_CENTRAL)
    return [folder / jar.name for jar in jars]


def _from_folder(jars: Sequence[Jar], folder: Path) -> list[Path]:
    if missing := [jar.name for jar in jars if not (folder / jar.name).is_file()]:
        raise InputError(f"{folder}: the jar_folder lacks {', '.join(missing)}")
    return [folder / jar.name for jar in jars]


def _fetch(jar: Jar, folder: Path, repository: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=folder)
    except OSError as error:
        raise SetupError(
            f"Cannot write the jar cache {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a writable folder, or SASI_JAR_FOLDER to one with the jars."
        ) from error
    with scratch:
        file = Path(scratch.name, jar.name)
        try:
            _download(f"{repository.rstrip('/')}/{jar.repository_path}", file)
            problem = None if jar.matches(file) else "its checksum is wrong"
        except (OSError, HTTPException) as error:
            problem = str(error)
        if problem and not (_copy_with_maven(jar, file) and jar.matches(file)):
            raise SetupError(
                f"Cannot fetch {jar.coordinate}: {problem}. Set SASI_MAVEN_MIRROR to a Maven "
                "repository that this machine reaches, or SASI_JAR_FOLDER to a folder with the "
                "jars. `sasi score` needs none of them."
            )
        file.replace(folder / jar.name)  # So the cache holds whole, checked files only.


def _download(url: str, file: Path) -> None:
    with urllib.request.urlopen(url, timeout=30) as response, file.open("wb") as stream:
        shutil.copyfileobj(response, stream)


def _copy_with_maven(jar: Jar, file: Path) -> bool:
    """Maven knows the mirrors, proxies and passwords of the user's settings.xml."""
    if not (maven := shutil.which("mvn")):
        return False
    file.unlink(missing_ok=True)
    command = [maven, "-B", "-q", "dependency:copy", f"-Dartifact={jar.coordinate}"]
    command.append(f"-DoutputDirectory={file.parent}")
    subprocess.run(command, cwd=file.parent, capture_output=True, check=False)
    return file.is_file()


if __name__ == "__main__":
    try:
        with progress.shown():
            wanted = [jar for purpose in sys.argv[1:] for jar in pinned(purpose)]
            print(*resolve(wanted, load_settings()), sep=",")
    except (InputError, SetupError) as error:
        sys.exit(str(error))
