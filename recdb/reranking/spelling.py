"""Texts as runs of characters, so that misspelt, joined, accented and emoji titles still resemble each other."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy.sparse import csr_array

from recdb.ext.sparse import binary, offsets

# Arrow would compile it anew for each call, which costs more than ranking a playlist.
IGNORED = regex.compile(r"[^\p{L}\p{N}\p{So}]+")
COLUMNS = 2**20
RUN_LENGTHS = (3, 5)
# From here on, one character says as much as a word: symbols, emoji and the scripts of East Asia.
FIRST_WORD_CHARACTER = 0x2100
MIXER = np.uint64(0x9E3779B97F4A7C15)


def character_runs(texts: pa.Array) -> csr_array:
    """A binary row per text, with a hashed column for each run. Case, accents, spaces and punctuation are ignored."""
    encoded = texts.fill_null("").dictionary_encode()
    plain = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKD")).to_pylist()
    plain = [unicodedata.normalize("NFC", IGNORED.sub("", text)) for text in plain]
    # The marks at both ends tell a whole word from a part of one.
    marked = [f"^{text}$" if text else "" for text in plain]
    characters = np.frombuffer("".join(marked).encode("utf-32-le"), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(marked)), [len(text) for text in marked])

    keys, hashes = [], np.zeros(len(characters) + 1, np.uint64)
    for length in range(1, max(RUN_LENGTHS) + 1):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29)) ^ characters[length - 1 :]) * MIXER
        starts = owners[: len(hashes)]
        if length == 1 or length in RUN_LENGTHS:
            wanted = characters >= FIRST_WORD_CHARACTER if length == 1 else starts == owners[length - 1 :]
            keys.append(starts[wanted] * COLUMNS + (hashes[wanted] >> np.uint64(44)).astype(np.int64))
    rows, columns = np.divmod(np.unique(np.concatenate(keys)), COLUMNS)
    return binary(columns, offsets(np.bincount(rows, minlength=len(marked))), COLUMNS)[encoded.indices.to_numpy()]
