"""Replaces names with the paper's [product], [company], [title] and [author] tags."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sasi_core.kernels.compiling import kernel
from sasi_core.kernels.hashing import keys_of
from sasi_core.schema import NAME_COLUMNS
from sasi_core.text.names import names_of
from sasi_core.text.strings import Strings, as_arrow
from sasi_core.text.tokens import LOWER, TAG, TAGS, Tokens, tokenise

_TAG_KEYS = dict(zip(TAGS, keys_of(TAGS), strict=True))
_SEPARATOR = "\x00"
_TOP_SIX_BITS = np.uint64(58)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def tag(tokens: Tokens, rows: pa.Table, row_of: np.ndarray) -> Tokens:
    """Tags each sentence with the names in its row. Overwrites `tokens`."""
    if not any(name in rows.column_names for name in NAME_COLUMNS):
        return tokens
    products = _distinct_products(rows)
    names = [names_of(*key.split(_SEPARATOR)) for key in products.dictionary.to_pylist()]
    flat = [name for own in names for name in own]
    if not flat:
        return tokens
    phrases, _ = tokenise(Strings.of([name.phrase for name in flat]))
    count = _tag(
        *tokens,
        products.indices.to_numpy()[row_of],
        np.cumsum([0, *map(len, names)]),
        phrases.keys,
        phrases.offsets,
        np.array([_TAG_KEYS[name.tag] for name in flat]),
        np.array([name.needs_capital for name in flat]),
    )
    return Tokens(tokens.keys[:count], tokens.kinds[:count], tokens.spans[:count], tokens.offsets)


def _distinct_products(rows: pa.Table) -> pa.DictionaryArray:
    columns = [
        pc.replace_substring(as_arrow(rows[name]).fill_null(""), _SEPARATOR, " ")
        if name in rows.column_names
        else pa.scalar("", pa.large_string())
        for name in NAME_COLUMNS
    ]
    separator = pa.scalar(_SEPARATOR, pa.large_string())
    return pc.binary_join_element_wise(*columns, separator).dictionary_encode()


@kernel
def _tag(
    keys: np.ndarray,
    kinds: np.ndarray,
    spans: np.ndarray,
    offsets: np.ndarray,
    product_of: np.ndarray,
    first_name: np.ndarray,
    name_keys: np.ndarray,
    name_offsets: np.ndarray,
    name_tags: np.ndarray,
    needs_capital: np.ndarray,
) -> int:
    # A one-word Bloom filter per product: a token whose bit is clear starts none of its names.
    filters = np.zeros(len(first_name) - 1, np.uint64)
    for product in range(len(filters)):
        for name in range(first_name[product], first_name[product + 1]):
            if name_offsets[name] < name_offsets[name + 1]:
                bit = (name_keys[name_offsets[name]] * _SCRAMBLE) >> _TOP_SIX_BITS
                filters[product] |= np.uint64(1) << bit
    count = index = 0
    for sentence, product in enumerate(product_of):
        end = offsets[sentence + 1]
        while index < end:
            source, target = np.uint64(index), np.uint64(count)
            key, kind, length = keys[source], kinds[source], 1
            if filters[product] >> ((key * _SCRAMBLE) >> _TOP_SIX_BITS) & np.uint64(1):
                for name in range(first_name[product], first_name[product + 1]):
                    start, size = name_offsets[name], name_offsets[name + 1] - name_offsets[name]
                    same = 0
                    while same < min(size, end - index):
                        if keys[index + same] != name_keys[start + same]:
                            break
                        same += 1
                    if 0 < size == same and not (needs_capital[name] and kind == LOWER):
                        key, kind, length = name_tags[name], TAG, size
                        break
            last_byte = spans[index + length - 1, 1]
            if kind == TAG and count > offsets[sentence] and keys[count - 1] == key:
                spans[count - 1, 1] = last_byte  # "Rebel XT" is one [product], not two
            else:
                keys[target], kinds[target] = key, kind
                spans[target, 0], spans[target, 1] = spans[source, 0], last_byte
                count += 1
            index += length
        offsets[sentence + 1] = count
    return count
