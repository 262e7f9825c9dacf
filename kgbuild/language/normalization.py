"""Normalize names for comparison, and parse the qualifiers of article titles."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

QUALIFIER = r" \(([^()]+)\)$"
# Titles of places and nobility put the qualifier after a comma: "Paris, Texas".
_QUALIFIER_OR_COMMA = rf"{QUALIFIER}|, (.+)$"

# Diacritics that are optional in writing. The vowel signs of Indic scripts and Thai and the voicing
# marks of kana distinguish words, so they are excluded.
OPTIONAL_MARKS = (
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0483-\u0487"  # accents and stress marks
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4"  # Arabic vowels, tatweel
    "\u0730-\u074a"  # Syriac points
    "\u093c\u0951-\u0954"  # Devanagari nukta and Vedic accents
    "\u00ad\u200c-\u200f\ufe00-\ufe0f]"  # soft hyphen, joiners, variation selectors
)
# Equivalences that NFKD lacks, and Cyrillic letters to recompose before marks are stripped.
_CHARACTER_REPLACEMENTS = {
    **{"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i"},
    **{"ς": "σ", "ی": "ي", "ک": "ك", "ٱ": "ا", "־": "-", "׳": "'", "״": '"'},
    **{"и\u0306": "й", "у\u0306": "ў", "і\u0308": "ї"},
    **{"’": "'", "ʼ": "'", "_": " "},
}
_SEPARATORS = r"[\s.,'\-‐–]"
_MARK_PATTERN = re.compile(OPTIONAL_MARKS)
_REPLACEMENT_PATTERN = re.compile("|".join(_CHARACTER_REPLACEMENTS))


def extract_qualifier(title: pl.Expr, *, comma: bool = False) -> pl.Expr:
    """Return the qualifier of `title`, or null: `bird` for `Crane (bird)`.

    If `comma` is true, text after a comma also counts: `Texas` for `Paris, Texas`.
    """
    if not comma:
        return title.str.extract(QUALIFIER)
    return pl.coalesce(title.str.extract(_QUALIFIER_OR_COMMA, group) for group in (1, 2))


def strip_qualifier(title: pl.Expr, *, comma: bool = False) -> pl.Expr:
    """Return `title` without the qualifier that `extract_qualifier` matches."""
    return title.str.replace(_QUALIFIER_OR_COMMA if comma else QUALIFIER, "")


def normalize_name(name: str) -> str:
    """Return `name` in lower case without diacritics: `Tromsø` becomes `tromso`."""
    if name.isascii():
        return name.lower().replace("_", " ")
    decomposed = unicodedata.normalize("NFKD", name).lower()
    stripped = _MARK_PATTERN.sub(
        "", _REPLACEMENT_PATTERN.sub(lambda match: _CHARACTER_REPLACEMENTS[match[0]], decomposed)
    )
    return unicodedata.normalize("NFC", stripped)


def normalize_name_column(names: pl.Expr) -> pl.Expr:
    """Return the Polars equivalent of `normalize_name`, applied to `names`."""
    return convert_by_charset(names, _normalize_ascii_names, _normalize_unicode_names)


def _normalize_ascii_names(names: pl.Expr) -> pl.Expr:
    return names.str.to_lowercase().str.replace_all("_", " ", literal=True)


def _normalize_unicode_names(names: pl.Expr) -> pl.Expr:
    decomposed = names.str.normalize("NFKD").str.to_lowercase()
    stripped = decomposed.str.replace_many(_CHARACTER_REPLACEMENTS).str.replace_all(
        OPTIONAL_MARKS, ""
    )
    return stripped.str.normalize("NFC")


def convert_by_charset(
    texts: pl.Expr,
    convert_ascii: Callable[[pl.Expr], pl.Expr],
    convert_unicode: Callable[[pl.Expr], pl.Expr],
) -> pl.Expr:
    """Apply `convert_ascii` to the ASCII `texts` and `convert_unicode` to the others.

    Unicode normalization is slow even on ASCII, which it leaves unchanged.
    """
    text = pl.col("text")
    is_unicode = text.str.len_bytes() != text.str.len_chars()

    def convert_batch(batch: pl.Series) -> pl.Series:
        rows = batch.to_frame("text")
        converted, mask = rows.select(convert_ascii(text), mask=is_unicode)
        if mask.any():
            replacements = rows.filter(mask).select(convert_unicode(text)).to_series()
            converted.scatter(mask.arg_true(), replacements)
        return converted

    return texts.map_batches(convert_batch, pl.String, is_elementwise=True)


def list_characters(count: int) -> pl.Series:
    """Return the first `count` code points as strings, with NUL in place of each surrogate."""
    text = "".join(map(chr, range(count)))
    return pl.Series([re.sub("[\ud800-\udfff]", "\0", text)]).str.split("").explode()


def compact_name_column(names: pl.Expr) -> pl.Expr:
    """Normalize `names` and remove separators, so that `ice-cream` equals `Ice cream`."""
    return normalize_name_column(names).str.replace_all(_SEPARATORS, "")
