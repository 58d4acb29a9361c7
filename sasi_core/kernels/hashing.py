"""64-bit keys for words and phrases, and a table that kernels can look them up in."""

from collections.abc import Iterable, Sequence

import numpy as np

from sasi_core.kernels.compiling import inlined, kernel

# FNV-1a. Keys decide which weight a word gets, so these are part of the model format.
FNV_START = np.uint64(0xCBF29CE484222325)
FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
ABSENT = -1


def key_of(word: str) -> int:
    key = int(FNV_START)
    for byte in word.encode():
        key = ((key ^ byte) * int(FNV_PRIME)) & 0xFFFFFFFFFFFFFFFF
    return key


def keys_of(words: Iterable[str]) -> np.ndarray:
    return np.array([key_of(word) for word in words], np.uint64)


@inlined
def add_byte(key: np.uint64, byte: int) -> np.uint64:
    return (key ^ np.uint64(byte)) * FNV_PRIME


@inlined
def chain(key: np.uint64, following: np.uint64) -> np.uint64:
    """The key of a phrase one token longer. Its top bits are well mixed."""
    return ((key ^ (key >> _HALF)) * FNV_PRIME + following) * _GOLDEN


@inlined
def find_slot(table: np.ndarray, key: np.uint64) -> np.uint64:
    """Linear probing: the row that holds `key`, or the empty row where it would go."""
    mask = np.uint64(len(table) - 1)
    slot = ((key * _GOLDEN) >> _HALF) & mask
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def lookup(table: np.ndarray, key: np.uint64) -> np.int64:
    """The value under `key`, or `ABSENT`."""
    return np.int64(table[find_slot(table, key), 1]) + ABSENT


@kernel
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(keys)):
        slot = find_slot(table, keys[index])
        table[slot, 0] = keys[index]
        table[slot, 1] = values[index] - ABSENT


def key_table(keys: np.ndarray, values: Sequence[int] | np.ndarray | None = None) -> np.ndarray:
    """Maps each key to its value, by default its index. Of equal keys the last wins."""
    table = np.zeros((1 << (3 * len(keys) + 1).bit_length(), 2), np.uint64)
    numbers = np.arange(len(keys)) if values is None else np.array(values, np.int64)
    _fill(table, np.array(keys, np.uint64), numbers)
    return table


@kernel
def lookup_all(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    found = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        found[index] = lookup(table, keys[index])
    return found
