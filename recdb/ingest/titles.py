"""Title preprocessing, after section 3 of the playlist continuation paper."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import regex

# Initials joined by "&", as in "r&b", are one word. Marks belong to the letter before them.
WORD = regex.compile(r"\b\p{L}&\p{L}\b|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
PIECE = regex.compile(r"\d+|\D+")


@lru_cache(maxsize=100_000)
def title_tokens(title: str) -> tuple[str, ...]:
    """The distinct words of a title, their letter and digit runs, and the Porter and Lancaster stems of all those."""
    words = WORD.findall(unicodedata.normalize("NFKC", title).lower())
    if all(len(word) == 1 for word in words):
        words = ["".join(words)]
    tokens = {*words, *(piece for word in words for piece in PIECE.findall(word))}
    tokens |= {stem(token) for token in tokens if token.isalpha() for stem in _stemmers()}
    return tuple(sorted(token for token in tokens if len(token) > 1))


@cache
def _stemmers() -> list[Callable[[str], str]]:
    # nltk takes a second to import. Both stemmers are plain rules and need no corpus.
    from nltk.stem import LancasterStemmer, PorterStemmer

    return [cache(PorterStemmer().stem), cache(LancasterStemmer().stem)]
