"""Files as the driver sees them, by path or by URI."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from sasi_core.errors import InputError

S3_SCHEMES = ("s3", "s3a")

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://(.*)", re.DOTALL)
# Lists what a job wrote in its output folder, so that the next job deletes nothing else.
_MANIFEST = ".sasi-files"
_STAGING = "_sasi-partial-"


def scheme(uri: str) -> str:
    found = _URI.fullmatch(str(uri))
    return found[1].lower() if found else "file"


def s3_endpoint() -> str | None:
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


def s3_region() -> str | None:
    return os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")


def locate(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system that holds a path or URI, and the absolute path on it."""
    if scheme(uri) == "file":
        return fs.LocalFileSystem(), _local_path(uri)
    if scheme(uri) in S3_SCHEMES:
        path = uri.partition("://")[2].rstrip("/")
        return _s3(path.partition("/")[0], s3_endpoint(), s3_region()), path
    try:
        return fs.FileSystem.from_uri(uri.rstrip("/"))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{uri}: cannot open this kind of address: {error}") from error


def _local_path(uri: str) -> str:
    text = str(uri)
    if not text:
        raise InputError("A path is empty. Is a shell variable unset?")
    if text.startswith("file:/"):
        text = unquote(re.sub(r"^file:(//(localhost)?)?", "", text))
    elif found := re.match(r"([a-z][a-z0-9]+):/(?!/)", text):
        # Hadoop's short form. Taken as a path, it would make a local folder named `hdfs:`.
        raise InputError(
            f"{text}: write an address as {found[1]}://HOST/PATH or {found[1]}:///PATH."
        )
    return str(Path(text).expanduser().resolve())


@cache
def _s3(bucket: str, endpoint: str | None, region: str | None) -> fs.FileSystem:
    if endpoint:
        return fs.S3FileSystem(endpoint_override=endpoint, region=region or "us-east-1")
    return fs.S3FileSystem(region=region or fs.resolve_s3_region(bucket))


def spark_uri(uri: str) -> str:
    """An absolute URI, so that a cluster does not look for a local path on its own file system.

    Hadoop takes the characters of a path as they are, so nothing is percent-encoded.
    """
    return f"file://{_local_path(uri)}" if scheme(uri) == "file" else uri.rstrip("/")


def spark_read_uri(uri: str) -> str:
    """`spark_uri` for the file readers, which expand wildcards. Delta's reader does not."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", spark_uri(uri))


def join(uri: str, *names: str) -> str:
    return "/".join([str(uri).rstrip("/"), *names])


def exists(uri: str) -> bool:
    return _kind(uri) != fs.FileType.NotFound


def is_folder(uri: str) -> bool:
    return _kind(uri) == fs.FileType.Directory


def _kind(uri: str) -> fs.FileType:
    system, path = locate(uri)
    return system.get_file_info(path).type


def list_names(uri: str) -> list[str]:
    """The sorted names directly inside a folder; none if there is no such folder."""
    if not is_folder(uri):
        return []
    system, path = locate(uri)
    return sorted(info.base_name for info in system.get_file_info(fs.FileSelector(path)))


def read_bytes(uri: str) -> bytes:
    system, path = locate(uri)
    with system.open_input_stream(path, compression=None) as stream:
        return stream.read()


def write_bytes(uri: str, data: bytes) -> None:
    """Write a whole file or nothing, making its folder if need be."""
    system, path = locate(uri)
    if scheme(uri) in (*S3_SCHEMES, "gs"):  # An object appears only once it is complete.
        with system.open_output_stream(path, compression=None) as stream:
            stream.write(data)
        return
    folder, _, name = path.rpartition("/")
    partial = f"{folder}/.{name}.{uuid.uuid4().hex[:8]}"
    system.create_dir(folder or "/")
    try:
        with system.open_output_stream(partial, compression=None) as stream:
            stream.write(data)
        system.move(partial, path)
    except BaseException:
        with suppress(OSError):
            system.delete_file(partial)
        raise


def remove(uri: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    system, path = locate(uri)
    kind = system.get_file_info(path).type
    if kind == fs.FileType.Directory:
        system.delete_dir(path)
    elif kind == fs.FileType.File:
        system.delete_file(path)


@contextmanager
def replacing_folder(uri: str, marker: str) -> Iterator[str]:
    """Yield a staging folder whose content replaces that of `uri` if the block succeeds.

    The block must write the file `marker`, which tells this kind of output from any other
    folder. It is the first to go and the last to arrive, so a half-made swap is never read as
    a result. Staging lies inside the folder, which may thus be a mount point or a bucket.
    """
    _require_replaceable(uri, marker)
    was_there = exists(uri)
    staging = join(uri, _STAGING + uuid.uuid4().hex[:8])
    system, path = locate(staging)
    try:
        system.create_dir(path)
    except OSError as error:
        raise InputError(f"{uri}: cannot write there: {error}") from error
    try:
        yield staging
        _require_replaceable(uri, marker)
    except BaseException:
        with suppress(OSError):
            remove(staging)
            if not was_there and not list_names(uri):
                remove(uri)
        raise
    _swap(staging, uri, marker)


def _require_replaceable(uri: str, marker: str) -> None:
    if _kind(uri) == fs.FileType.File:
        raise InputError(f"{uri}: this is a file, and the output is a folder. Choose another path.")
    names = list_names(uri)
    ours = set(names) if marker in names else set()
    if _MANIFEST in names:
        with suppress(ValueError, KeyError, TypeError):
            manifest = json.loads(read_bytes(join(uri, _MANIFEST)))
            ours = set(manifest["names"]) if manifest["marker"] == marker else set()
    others = [name for name in names if name not in ours and not _is_litter(name)]
    if others:
        listed = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
        raise InputError(
            f"{uri}: the folder holds files that this command did not write ({listed}). "
            "Choose a new or empty folder, or move them away."
        )


def _is_litter(name: str) -> bool:
    return name.startswith((_STAGING, _MANIFEST, f".{_MANIFEST}")) or name == ".DS_Store"


def _swap(staging: str, uri: str, marker: str) -> None:
    def record(names: list[str]) -> None:
        write_bytes(join(uri, _MANIFEST), json.dumps({"marker": marker, "names": names}).encode())

    new = _results_in(staging)
    old = [name for name in list_names(uri) if name != _MANIFEST and join(uri, name) != staging]
    record(old + new)  # Killed from here on, the job can simply be run again.
    for name in sorted(old, key=lambda name: name != marker):
        remove(join(uri, name))
    for name in sorted(new, key=lambda name: name == marker):
        _move(join(staging, name), join(uri, name))
    remove(staging)
    record(new)


def _results_in(folder: str) -> list[str]:
    # On some object stores, Hadoop's emptied work folder lingers and then vanishes by itself.
    return [name for name in list_names(folder) if name != "_temporary"]


def _move(source: str, target: str) -> None:
    system, path = locate(source)
    if scheme(source) != "file" and is_folder(source):
        # Object stores cannot rename a folder.
        system.create_dir(locate(target)[1])
        for name in _results_in(source):
            _move(join(source, name), join(target, name))
    else:
        system.move(path, locate(target)[1])
