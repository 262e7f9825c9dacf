"""The tokenizer's character classes, and offset-preserving Unicode composition."""

import re
import unicodedata
from functools import cache

import numpy as np
import polars as pl

from kgbuild.language.normalization import OPTIONAL_MARKS, list_characters, normalize_name_column
from kgbuild.language.words import Language, load_language_data
from kgbuild.storage.columns import Array
from kgbuild.wikifier.text.hashing import to_code_points

# Character classes. Those from LOWERCASE up are letters that continue the current word.
SPACE, NEWLINE, PUNCTUATION = range(3)
IGNORABLE = 3  # part of a word, but excluded from its key
VOWEL_SIGN = 4  # attaches to the previous letter in a script without spaces
UNSPACED = 5  # a letter of such a script; each is a token
LOWERCASE, UPPERCASE = 6, 7
PROCLITIC, ENCLITIC = 8, 9  # a separate token at the start or end of a word
# An entry packs a class in its low bits, then the one or two letters of the normalized form.
KIND_BITS, LETTER_BITS = 4, 21
MAX_CODE_POINT = 0x33480  # higher code points are clamped to this one
# A table of this size covers the alphabets and punctuation, and is built 25 times faster.
SMALL_TABLE_SIZE = 0x2100
FILLER = "\u034f"  # invisible and IGNORABLE

_LETTER = r"[\p{L}\p{M}\p{N}]"
IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_SOUTHEAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
CHARACTER = pl.col("letter")
LOWERCASE_CHARACTER = CHARACTER.str.to_lowercase().str.head(1)


def get_clitic_letters(language: Language) -> tuple[str, str]:
    """Return the proclitic letters and the enclitic letters of `language`."""
    data = load_language_data(language.tag)
    return data.get("proclitic_letters", ""), data.get("enclitic_letters", "")


@cache
def build_character_table(language: Language, size: int) -> Array:
    """Return the table entry of each code point below `size` for `language`."""
    proclitics, enclitics = get_clitic_letters(language)
    normalized = normalize_name_column(CHARACTER)
    kinds = {
        IGNORABLE: CHARACTER.str.contains(OPTIONAL_MARKS),
        **get_separator_conditions(),
        VOWEL_SIGN: CHARACTER.str.contains(rf"[{_SOUTHEAST_ASIAN}&&\p{{M}}]"),
        UNSPACED: CHARACTER.str.contains(rf"[{IDEOGRAPHS}[{_SOUTHEAST_ASIAN}&&\p{{L}}]]"),
        PROCLITIC: CHARACTER.is_in(list(proclitics)),
        ENCLITIC: CHARACTER.is_in(list(enclitics)),
    }
    return pack_entries(
        kinds, pl.when(normalized.str.len_chars().is_between(1, 2)).then(normalized), size
    )


def get_separator_conditions() -> dict[int, pl.Expr]:
    """Return the conditions for the character classes that separate words."""
    return {
        NEWLINE: CHARACTER == "\n",
        SPACE: CHARACTER.str.contains(r"[\s\p{Pd}]"),
        PUNCTUATION: ~CHARACTER.str.contains(rf"[{_LETTER}{IDEOGRAPHS}]"),
    }


def pack_entries(kinds: dict[int, pl.Expr], normalized: pl.Expr, size: int) -> Array:
    """Give each code point the first match in `kinds`, and `normalized` or its lower case."""
    conditions = {**kinds, UPPERCASE: CHARACTER != LOWERCASE_CHARACTER}
    table = (
        list_characters(size)
        .to_frame("letter")
        .select(
            normalized=pl.coalesce(normalized, LOWERCASE_CHARACTER).str.pad_end(2, "\0").str.join(),
            kind=pl.coalesce(
                *(pl.when(condition).then(kind) for kind, condition in conditions.items()),
                LOWERCASE,
            ),
        )
    )
    first, second = to_code_points(table["normalized"][0]).astype(np.int64).reshape(-1, 2).T
    entries: Array = (second << LETTER_BITS | first) << KIND_BITS | table["kind"].to_numpy()
    return entries


def compose_preserving_offsets(text: str) -> str:
    """Return `text` in NFC, as in a wiki, padded with FILLER to preserve offsets."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return _compile_cluster_pattern().sub(_compose_cluster, text)


def _compose_cluster(cluster: re.Match[str]) -> str:
    normalized = unicodedata.normalize("NFC", cluster[0])
    length = len(cluster[0])
    return normalized.ljust(length, FILLER) if len(normalized) <= length else cluster[0]


@cache
def _compile_cluster_pattern() -> re.Pattern[str]:
    """Return a pattern for a letter with combining marks, or a decomposed Hangul syllable."""
    letters = map(chr, range(0x10000))
    marks = "".join(letter for letter in letters if unicodedata.category(letter)[0] == "M")
    return re.compile(f".[{marks}\u1161-\u11c2]{{1,8}}")
