"""The jars that Delta Lake and S3 need, fetched once and checked against pinned checksums.

`--packages` would resolve them again at every start, and bring their whole dependency tree, most
of which Spark already has. `python -m` this module to print the jars for `--jars`.
"""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pyspark
from packaging.version import Version

from sasi_core.errors import InputError
from sasi_jobs.errors import SetupError
from sasi_jobs.runtime import machine, progress, versions
from sasi_jobs.runtime.java import find_java
from sasi_jobs.settings import Settings, load_settings

# A platform's Spark comes with these, matched to itself, and ours would clash with them.
_OWN = {"delta": "delta-spark*.jar", "s3": "hadoop-aws*.jar"}


@dataclass(frozen=True)
class Jar:
    coordinate: str
    sha256: str

    @property
    def name(self) -> str:
        _, artifact, version = self.coordinate.split(":")
        return f"{artifact}-{version}.jar"

    def matches(self, file: Path) -> bool:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


def pinned(purpose: str, spark: tuple[int, ...] = versions.SPARK) -> list[Jar]:
    """The jars for "delta" or for "s3" that fit a version of Spark."""
    listed = tomllib.loads((Path(__file__).parent / "data" / "jars.toml").read_text())[purpose]
    by_first = {Version(first).release: jars for first, jars in listed.items()}
    if fitting := [first for first in by_first if first[:2] == spark[:2] and first <= spark]:
        return [Jar(*each) for each in by_first[max(fitting)].items()]
    raise SetupError(
        f"sasi has the jars for Spark {', '.join(versions.SERIES)}, and this is "
        f"{'.'.join(map(str, spark))}. Start a session with its own jars, and call sasi on that."
    )


def needed(purpose: str) -> list[Jar]:
    return [] if any(spark_jars().glob(_OWN[purpose])) else pinned(purpose)


def spark_jars() -> Path:
    """Those inside the package if pip installed it, else those of the Spark that it belongs to."""
    package = Path(pyspark.__file__).parent
    home = package if (package / "jars").is_dir() else os.environ.get("SPARK_HOME")
    return Path(home or package.parents[1], "jars")


def cache_folder() -> Path:
    return machine.cache_folder() / "jars"


def resolve(jars: Sequence[Jar], settings: Settings) -> list[Path]:
    """Local files for the jars: from the user's folder if one is set, else through the cache."""
    if settings.jar_folder:
        return _from_folder(jars, Path(settings.jar_folder).expanduser().resolve())
    folder = cache_folder()
    if missing := [jar for jar in jars if not (folder / jar.name).is_file()]:
        with progress.stage(f"Fetching {len(missing)} jars into {folder}, this once"):
            _fetch(missing, folder, settings.maven_mirror)
    return [folder / jar.name for jar in jars]


def _from_folder(jars: Sequence[Jar], folder: Path) -> list[Path]:
    if missing := [jar.name for jar in jars if not (folder / jar.name).is_file()]:
        raise InputError(f"{folder}: the jar_folder lacks {', '.join(missing)}")
    return [folder / jar.name for jar in jars]


def _fetch(jars: Sequence[Jar], folder: Path, mirror: str | None) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=folder)
    except OSError as error:
        raise SetupError(
            f"Cannot write the jar cache {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a writable folder, or SASI_JAR_FOLDER to one with the jars."
        ) from error
    with scratch:
        _copy_with_ivy(jars, Path(scratch.name), mirror)
        for jar in jars:
            file = Path(scratch.name, jar.name)
            problem = "its checksum is wrong" if file.exists() else "no repository gave it"
            if not jar.matches(file):
                _copy_with_maven(jar, file)
            if not jar.matches(file):
                raise SetupError(
                    f"Cannot fetch {jar.coordinate}: {problem}. Set SASI_MAVEN_MIRROR to a Maven "
                    "repository that this machine reaches, or SASI_JAR_FOLDER to a folder with "
                    "the jars. `sasi score` on local files needs none of them."
                )
            file.replace(folder / jar.name)  # So the cache holds whole, checked files only.


def _copy_with_ivy(jars: Sequence[Jar], scratch: Path, mirror: str | None) -> None:
    """Ivy is the resolver inside Spark. Without a root it asks Maven Central."""
    root = f"root={quoteattr(mirror)}" if mirror else ""
    (scratch / "settings.xml").write_text(
        '<ivysettings><settings defaultResolver="maven"/><resolvers>'
        f'<ibiblio name="maven" m2compatible="true" usepoms="false" {root}/>'
        "</resolvers></ivysettings>"
    )
    dependencies = "".join(
        '<dependency org="{}" name="{}" rev="{}"/>'.format(*jar.coordinate.split(":"))
        for jar in jars
    )
    (scratch / "ivy.xml").write_text(
        '<ivy-module version="2.0"><info organisation="sasi" module="sasi"/>'
        f"<dependencies>{dependencies}</dependencies></ivy-module>"
    )
    command = [str(find_java().home / "bin" / "java")]
    command += ["-cp", str(spark_jars() / "*"), "org.apache.ivy.Main"]
    command += ["-settings", "settings.xml", "-cache", str(scratch / "cache")]
    command += ["-retrieve", "[artifact]-[revision].jar"]
    subprocess.run(command, cwd=scratch, capture_output=True, check=False)


def _copy_with_maven(jar: Jar, file: Path) -> None:
    """Maven knows the mirrors, proxies and passwords of the user's settings.xml."""
    if not (maven := shutil.which("mvn")):
        return
    file.unlink(missing_ok=True)
    command = [maven, "-B", "-q", "dependency:copy", f"-Dartifact={jar.coordinate}"]
    command.append(f"-DoutputDirectory={file.parent}")
    subprocess.run(command, cwd=file.parent, capture_output=True, check=False)


if __name__ == "__main__":
    try:
        logging.basicConfig(level=logging.INFO, format="%(message)s")
        wanted = [jar for purpose in sys.argv[1:] for jar in needed(purpose)]
        print(*resolve(wanted, load_settings()), sep=",")
    except (InputError, SetupError) as error:
        sys.exit(str(error))
