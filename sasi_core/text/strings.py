"""Arrow strings as the two plain arrays that kernels read, and back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from sasi_core.kernels.compiling import inlined, kernel

Texts: TypeAlias = Iterable[str | None] | pa.Array | pa.ChunkedArray


class Strings(NamedTuple):
    """String `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`."""

    data: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> "Strings":
        """Shares the bytes of an Arrow array, sliced or not. A null becomes empty."""
        array = as_arrow(texts)
        if array.null_count:
            array = array.fill_null("")
        if len(array) == 0:
            return cls.frozen(np.empty(0, np.uint8), np.zeros(1, np.int64))
        _, offsets, data = array.buffers()
        bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
        used = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        return cls.frozen(used, bounds - bounds[0])

    @classmethod
    def frozen(cls, data: np.ndarray, offsets: np.ndarray) -> "Strings":
        # Numba compiles anew for writable arrays, so the bytes are always read-only.
        data = data[: offsets[-1]]
        data.flags.writeable = False
        return cls(data, offsets)

    def to_arrow(self) -> pa.Array:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(len(self.offsets) - 1, *buffers).cast(pa.string())

    def spans(self, starts: np.ndarray, ends: np.ndarray) -> "Strings":
        offsets = np.concatenate([[0], np.cumsum(ends - starts, dtype=np.int64)])
        return Strings.frozen(_gather(self.data, starts.astype(np.int64), offsets), offsets)


def as_arrow(texts: Texts) -> pa.Array:
    if isinstance(texts, Iterator):
        texts = list(texts)  # They may have to be read twice.
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        try:
            texts = pa.array(texts, pa.large_string(), from_pandas=True)
        except UnicodeEncodeError:
            mended = [t.encode(errors="replace") if isinstance(t, str) else None for t in texts]
            texts = pa.array(mended, pa.large_string())
    array = texts.cast(pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


@inlined
def at(data: np.ndarray, index: int) -> np.int64:
    """An unsigned index spares Numba's test for negative ones, which inner loops feel."""
    return np.int64(data[np.uint64(index)])


@inlined
def copy_bytes(data: np.ndarray, start: int, end: int, out: np.ndarray, size: int) -> int:
    for index in range(end - start):
        out[np.uint64(size + index)] = data[np.uint64(start + index)]
    return size + end - start


@kernel
def _gather(data: np.ndarray, starts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    out = np.empty(offsets[-1], np.uint8)
    for index, start in enumerate(starts):
        copy_bytes(data, start, start + offsets[index + 1] - offsets[index], out, offsets[index])
    return out
