"""How much of this machine a local Spark may use, and where its cache is."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sasi")


def cores() -> int:
    """The cores that this process may use, minding `taskset` and a container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = (_CGROUP / "cpu.max").read_text().split()
        count = min(count or 1, math.ceil(int(quota) / int(period)))
    return count or 1


def memory_mb() -> int:
    """The machine's memory, or the container's limit if that is lower."""
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            total = min(total, int((_CGROUP / name).read_text()))
    return total // 2**20


def task_slots(cores: int, memory_mb: int) -> int:
    """A task per core, as long as each has a gigabyte for its Python worker and its heap."""
    return max(1, min(cores, memory_mb // 1024 - 1))


def heap_mb(slots: int, memory_mb: int) -> int:
    """Room for the tasks, but never more than half the memory: Python needs the rest."""
    return max(512, min(1024 + 768 * slots, memory_mb // 2))
