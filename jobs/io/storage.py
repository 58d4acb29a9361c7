"""Files as the driver sees them, by path or by URI."""

import os
import re
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from sasi_core.errors import InputError

S3_SCHEMES = ("s3", "s3a")

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://(.*)", re.DOTALL)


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


def size_of_files(uri: str) -> int:
    """The bytes of the files directly inside a folder."""
    system, path = locate(uri)
    listed = system.get_file_info(fs.FileSelector(path, allow_not_found=True))
    return sum(info.size for info in listed if info.is_file)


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
