"""Tokenize and hash many texts at once. Names and running text are treated identically."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import repeat

import numpy as np
import polars as pl

from kgbuild.jit import jit, jit_if_large
from kgbuild.language.words import Language, load_language_data
from kgbuild.learning.groups import RowGroups
from kgbuild.storage.columns import Array
from kgbuild.wikifier.array_ops import compute_offsets, expand_ranges
from kgbuild.wikifier.text import bloom, hashing
from kgbuild.wikifier.text.character_table import (
    ENCLITIC,
    FILLER,
    IGNORABLE,
    KIND_BITS,
    LETTER_BITS,
    LOWERCASE,
    MAX_CODE_POINT,
    NEWLINE,
    PROCLITIC,
    PUNCTUATION,
    SMALL_TABLE_SIZE,
    SPACE,
    UNSPACED,
    UPPERCASE,
    VOWEL_SIGN,
    build_character_table,
    get_clitic_letters,
)

# Token shapes. The first three are also phrase cases: bank, Bank, and World Bank or BANK.
LOWER, CAPITALIZED, MIXED, PUNCTUATION_SHAPE = range(4)
CASE_COUNT = 3
# A word prefix is the hash of a word's first letters: a fast, language-independent stem.
PREFIX_LETTERS = 6
MAX_PREFIX_SLOTS = 1 << 31
MAX_NAME_WORDS = 12
MAX_CACHED_STEMS = 100_000
_START, _END, _WORD, _PREFIX, _SHAPE = range(5)  # columns of the tokenizer kernel's output
_KIND, _LETTER = (1 << KIND_BITS) - 1, (1 << LETTER_BITS) - 1
_FILLER_CODE_POINT = ord(FILLER)
_EMPTY_WORD = 0x4BF29CE484222325
CharacterTableBuilder = Callable[[Language, int], Array]


@dataclass(frozen=True)
class HashingTokenizer:
    """The tokenizer configuration of one index."""

    language: Language
    prefix_slots: int = MAX_PREFIX_SLOTS  # a power of two
    table_builder: CharacterTableBuilder = build_character_table

    def __call__(self, texts: Sequence[str]) -> TokenBatch:
        return TokenBatch(texts, self)


class TokenBatch:
    """Word and punctuation tokens. A dash is whitespace; an empty line is punctuation.

    In scripts without spaces each letter is a token, so a name can match at any position.
    """

    def __init__(self, texts: Sequence[str], tokenizer: HashingTokenizer) -> None:
        self._tokenizer = tokenizer
        self.code_points = hashing.to_code_points("\0".join([*texts, ""]))
        is_small = self.code_points.max(initial=0) < SMALL_TABLE_SIZE
        table_size = SMALL_TABLE_SIZE if is_small else MAX_CODE_POINT + 1
        character_table = tokenizer.table_builder(tokenizer.language, table_size)
        columns = np.empty((5, len(self.code_points)), np.int64)
        count = _tokenize_code_points(
            self.code_points, character_table, tokenizer.prefix_slots, columns
        )
        self.start, self.end, self.word, self.prefix, self.shape = columns[:, :count]
        self.text_starts = compute_offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        self.offsets = np.searchsorted(self.start, self.text_starts)  # first token of each text

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def text_index(self) -> Array:
        """The index of each token's text."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    @property
    def text_ranges(self) -> tuple[Array, Array]:
        """The first and end token of each text, excluding the separator token."""
        return self.offsets[:-1], self.offsets[1:] - 1

    @cached_property
    def is_attached(self) -> Array:
        """Whether each token directly follows a word, with one extra element at the end."""
        is_word = self.shape != PUNCTUATION_SHAPE
        is_attached = np.zeros(len(self) + 1, bool)
        is_attached[1:-1] = (self.start[1:] == self.end[:-1]) & is_word[1:] & is_word[:-1]
        return is_attached

    @cached_property
    def word_offsets(self) -> Array:
        """The number of words before each token, excluding clitics."""
        is_clitic = self.is_attached[:-1] & any(get_clitic_letters(self._tokenizer.language))
        return compute_offsets((self.shape != PUNCTUATION_SHAPE) & ~is_clitic)

    @cached_property
    def is_stop_word(self) -> Array:
        is_stop: Array = hashing.find_keys(_hash_stop_words(self._tokenizer), self.word) >= 0
        return is_stop

    @cached_property
    def can_be_name(self) -> Array:
        """Whether each text starts with a word and is within the length limits of a name."""
        (first, end), word_starts = self.text_ranges, compute_offsets(~self.is_attached[:-1])
        is_short = (word_starts[end] - word_starts[first] <= MAX_NAME_WORDS) & (
            end - first <= bloom.MAX_NAME_TOKENS
        )
        is_valid: Array = is_short & (self.shape[first] != PUNCTUATION_SHAPE)
        return is_valid

    @cached_property
    def stem(self) -> Array:
        """The key of each token's stem. Stem keys are distinct from word keys."""
        unique_forms = RowGroups(
            hashing.hash_ranges(self.code_points.astype(np.int64), self.start, self.end)
        )
        known_stems = _get_stem_cache(self._tokenizer.language)
        forms = unique_forms.keys.tolist()
        stems = np.fromiter(
            map(known_stems.get, forms, repeat(-1), strict=False), np.int64, len(forms)
        )
        if len(missing := np.flatnonzero(stems < 0)):
            stems[missing] = self._hash_stems(unique_forms.find_first_rows()[missing])
            if len(known_stems) + len(missing) <= MAX_CACHED_STEMS:
                known_stems.update(
                    zip(unique_forms.keys[missing].tolist(), stems[missing].tolist(), strict=True)
                )
        return stems.take(unique_forms.group_indices)

    def _hash_stems(self, rows: Array) -> Array:
        start, end, language = self.start[rows], self.end[rows], self._tokenizer.language
        # Decode all words at once, NUL-terminated. The separator between texts becomes U+0001.
        letters = self.code_points[expand_ranges(start, end)[1]].clip(1)
        text = np.insert(letters, compute_offsets(end - start)[1:], 0).tobytes().decode("utf-32-le")
        if text.isascii() and not load_language_data(language.tag).get("capitals"):
            words = text.lower().split("\0")[:-1]  # avoids the fixed cost of a Polars query
        else:
            forms = pl.lit(pl.Series(text.split("\0")[:-1], dtype=pl.String))
            words = pl.select(language.to_lowercase(forms)).to_series().to_list()
        return hashing.hash_texts(language.stem_texts(words))

    def scan_names(self, forms: Array, name_filter: Array) -> tuple[Array, Array, Array]:
        """Return the first token, end token and key of each match of `name_filter` in `forms`.

        A match may exclude a word's clitics, but no other part of the word.
        """
        first, end, key = bloom.scan_ngrams(forms, name_filter)
        proclitics, enclitics = get_clitic_letters(self._tokenizer.language)
        if not (proclitics or enclitics):
            return first, end, key
        is_valid = ~self.is_attached[end if proclitics else first]
        return first[is_valid], end[is_valid], key[is_valid]

    def find_token_ranges(self, text_index: Array, start: Array, end: Array) -> tuple[Array, Array]:
        """Return the first and end token of each character range from `start` to `end`."""
        origin = self.text_starts[text_index]
        first = np.searchsorted(self.end, origin + start, "right")
        return first, np.searchsorted(self.start, origin + end)

    def hash_token_ranges(self, first: Array, end: Array) -> Array:
        """Return the key of each token range from `first` to `end`."""
        return hashing.hash_ranges(self.word, first, end)

    def get_cases(self, first: Array, end: Array) -> Array:
        """Return LOWER, CAPITALIZED or MIXED for each token range from `first` to `end`."""
        return _classify_cases(self.shape, first, end)


@cache
def _get_stem_cache(language: Language) -> dict[int, int]:
    """Return the stem key of each hashed form that was among the first seen in `language`."""
    return {}


@cache
def _hash_stop_words(tokenizer: HashingTokenizer) -> Array:
    """Return the keys of the stop words that consist of a single token."""
    tokens = tokenizer(tokenizer.language.get_stop_words())
    return np.unique(tokens.word[~tokens.is_attached[:-1] & ~tokens.is_attached[1:]])


@jit_if_large("first", 20_000)
def _classify_cases(shapes: Array, first: Array, end: Array) -> Array:
    cases = np.empty(len(first), np.int64)
    for row in range(len(first)):
        cases[row] = LOWER if shapes[first[row]] == PUNCTUATION_SHAPE else shapes[first[row]]
        for token in range(first[row] + 1, end[row]):
            if shapes[token] == CAPITALIZED or shapes[token] == MIXED:
                cases[row] = MIXED
    return cases


@jit
def _extend_hash(word: int, letter: int) -> int:
    mixed = np.int64(word ^ letter) * 0x2545F4914F6CDD1D
    return int(mixed ^ (mixed >> 32))


@jit
def _find_enclitics_end(code_points: Array, entries: Array, position: int) -> tuple[int, bool]:
    """Return the end of the enclitic letters at `position`, and whether the word ends there."""
    kind = ENCLITIC
    while kind in (ENCLITIC, IGNORABLE):
        position += 1  # the text ends with a NUL sentinel
        kind = entries[min(code_points[position], MAX_CODE_POINT)] & _KIND
    return position, kind < LOWERCASE


@jit_if_large("code_points", 5_000)
def _tokenize_code_points(
    code_points: Array, entries: Array, prefix_slots: int, columns: Array
) -> int:
    """Fill `columns` with the tokens and return the token count."""
    last, letter_count, newlines, word = -1, 0, 0, 0
    in_word, run_end, run_is_last = False, 0, False
    for position in range(len(code_points)):
        entry = entries[min(code_points[position], MAX_CODE_POINT)]
        kind = entry & _KIND
        newlines = newlines + (kind == NEWLINE) if kind <= NEWLINE else 0
        if kind == SPACE or (kind == NEWLINE and newlines != 2):
            in_word = False
            continue
        continues = in_word and kind >= LOWERCASE
        if IGNORABLE <= kind <= VOWEL_SIGN:
            continues = last >= 0 and columns[_END, last] == position
            # Padding extends any token, so that no span ends inside a decoded entity.
            is_padding = code_points[position] == _FILLER_CODE_POINT
            continues = continues and (is_padding or columns[_SHAPE, last] != PUNCTUATION_SHAPE)
            if kind == IGNORABLE:
                if continues:
                    columns[_END, last] = position + 1
                continue
        elif kind == PROCLITIC and not in_word:
            kind = UNSPACED
        elif kind == ENCLITIC:
            if position >= run_end:
                run_end, run_is_last = _find_enclitics_end(code_points, entries, position)
            if run_is_last:
                kind, continues = UNSPACED, False
        if not continues:
            last, letter_count, word = last + 1, 0, _EMPTY_WORD
            columns[_START, last] = position
            columns[_SHAPE, last] = (
                PUNCTUATION_SHAPE
                if kind <= PUNCTUATION
                else CAPITALIZED
                if kind == UPPERCASE
                else LOWER
            )
        elif kind == UPPERCASE:
            columns[_SHAPE, last] = MIXED
        normalized = entry >> KIND_BITS
        while True:
            word, letter_count = _extend_hash(word, normalized & _LETTER), letter_count + 1
            if letter_count <= PREFIX_LETTERS:
                columns[_PREFIX, last] = word & (prefix_slots - 1)
            normalized >>= LETTER_BITS
            if not normalized:
                break
        columns[_END, last], columns[_WORD, last] = position + 1, word
        in_word = kind >= LOWERCASE
    return last + 1
