"""Numba decorators that keep compiled code on disk wherever that is possible."""

import getpass
import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba


def _private_temporary_folder() -> str:
    """Cached kernels are code, so a folder that another user could write to will not do."""
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir()) / f"sasi-kernels-{user}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != user or status.st_mode & 0o022:
        raise PermissionError(folder)
    return str(folder)


@cache
def _code_digest() -> str:
    """Numba looks only at the size and time of a kernel's own file, and not at what it inlines."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled on first use. A read-only install falls back on the temporary folder."""
    function.__qualname__ += f"_{_code_digest()}"  # It names the files in the cache.
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy")
    try:
        return compiler(function)
    except RuntimeError:
        usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    try:
        numba.config.CACHE_DIR = _private_temporary_folder()  # type: ignore[attr-defined]
        return compiler(function)
    except (OSError, RuntimeError):
        return numba.njit(nogil=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


def inlined(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it."""
    return numba.njit(forceinline=True, error_model="numpy")(function)
