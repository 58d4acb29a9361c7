import gzip

import pytest

from sasi_jobs.ingest.formats.limits import MAX_BLANK_BYTES
from sasi_jobs.ingest.formats.streams import CHUNK_BYTES, UnreadableFile, decoded, decompressed


def test_blanks_within_the_limit_are_all_passed_on():
    content = (b"text" + b"\n" * 3 * CHUNK_BYTES) * 2
    assert b"".join(decompressed(iter([gzip.compress(content)]))) == content


def test_too_many_blanks_are_refused_before_they_are_passed_on():
    chunks = decompressed(iter([gzip.compress(b"text" + b"\n" * 2 * MAX_BLANK_BYTES)]))
    assert next(chunks).startswith(b"text")
    with pytest.raises(UnreadableFile, match="blanks in a row"):
        next(chunks)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_nul_after_a_text_says_nothing_of_the_encoding(encoding):
    text = "text,rating\n" + "It broke\0,1\n" * 12 + "Fine café,5\n"
    assert "".join(decoded([text.encode(encoding)], None)) == text
