"""Replaces an output folder's content whole or not at all, and deletes only what sasi wrote."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sasi_core.errors import InputError
from sasi_jobs.io.lock import Lock
from sasi_jobs.io.storage import (
    exists,
    is_folder,
    is_local,
    join,
    list_names,
    make_folder,
    move,
    read_bytes,
    remove,
    write_bytes,
)

# Lists what a job wrote in its output folder, so that the next job deletes nothing else.
_MANIFEST = ".sasi-files"
_STAGING = "_sasi-partial-"
# What a job names so is not replaced.
KEPT = "_sasi-kept-"
_LOCK = f"{_STAGING}lock"
# Long enough for two jobs that start together to agree on who goes on.
_LOCK_WAIT = 3.0


@contextmanager
def replacing_folder(uri: str, marker: str) -> Iterator[str]:
    """Yield a staging folder whose content replaces that of `uri` if the block succeeds.

    The block must write the file `marker`, which tells this kind of output from any other
    folder. It is the first to go and the last to arrive, so a half-made swap is never read as
    a result. Staging lies inside the folder, which may thus be a mount point or a bucket.
    A second job on the same folder is refused.
    """
    _require_replaceable(uri, marker)
    was_there, staging = exists(uri), join(uri, _STAGING + uuid.uuid4().hex[:8])
    try:
        with Lock(join(uri, _LOCK), _LOCK_WAIT, "Give each job its own --out.") as lock:
            try:
                make_folder(staging)
                yield staging
                _require_replaceable(uri, marker)
                lock.require_held()
                _swap(staging, uri, marker)
            finally:
                with suppress(OSError):
                    remove(staging)
    finally:
        for folder in (join(uri, _LOCK), *([] if was_there else [uri])):
            with suppress(OSError):
                if is_folder(folder) and not list_names(folder):
                    remove(folder)


def refuse_early(uri: str, marker: str) -> None:
    """What `replacing_folder` would refuse, as far as that shows before Spark has started."""
    if is_local(uri):
        _require_replaceable(uri, marker)


def _require_replaceable(uri: str, marker: str) -> None:
    if exists(uri) and not is_folder(uri):
        raise InputError(f"{uri}: this is a file, and the output is a folder. Choose another path.")
    names = list_names(uri)
    ours = set()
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
    return name.startswith((_STAGING, KEPT, _MANIFEST, f".{_MANIFEST}")) or name == ".DS_Store"


def _swap(staging: str, uri: str, marker: str) -> None:
    def record(names: list[str]) -> None:
        write_bytes(join(uri, _MANIFEST), json.dumps({"marker": marker, "names": names}).encode())

    new, kept = _results_in(staging), (_MANIFEST, _LOCK, staging.rpartition("/")[2])
    old = [name for name in list_names(uri) if name not in kept and not name.startswith(KEPT)]
    record(old + new)  # Killed from here on, the job can simply be run again.
    for name in sorted(old, key=lambda name: name != marker):
        remove(join(uri, name))
    for name in sorted(new, key=lambda name: name == marker):
        _move(join(staging, name), join(uri, name))
    record(new)


def _results_in(folder: str) -> list[str]:
    # On some object stores, Hadoop's emptied work folder lingers and then vanishes by itself.
    return [name for name in list_names(folder) if name != "_temporary"]


def _move(source: str, target: str) -> None:
    if not is_local(source) and is_folder(source):
        # Object stores cannot rename a folder.
        make_folder(target)
        for name in _results_in(source):
            _move(join(source, name), join(target, name))
    else:
        move(source, target)
