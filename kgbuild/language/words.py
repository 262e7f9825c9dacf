"""Tokenize, stem and lemmatize text. An unsupported language is only tokenized."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import polars as pl
import Stemmer
import stop_words

from kgbuild.language.normalization import OPTIONAL_MARKS, convert_by_charset
from kgbuild.language.tags import get_primary_language

# In scripts written without spaces, each character is one token.
WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}\p{N}&&[^\p{Han}\p{Hiragana}\p{Katakana}]]+"
MIN_DEDUPLICATED_TEXTS = 1000  # fewer texts repeat too few words


@cache
def load_language_data(tag: str) -> dict[str, Any]:
    """Return the parsed `data/*.toml` file for `tag`, or an empty dict if none exists."""
    file = files("kgbuild.language") / "data" / f"{get_primary_language(tag)}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


@cache
def _load_lemmatizer() -> Callable[[str, str], str]:
    """Return a function of a word and a language code that returns the word's lemma."""
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy, TrieDictionaryFactory

    # Tries are cached on disk. The default dictionaries take up to seconds to decode per process.
    strategy = DefaultStrategy(dictionary_factory=TrieDictionaryFactory())
    return Lemmatizer(lemmatization_strategy=strategy).lemmatize


def map_distinct(words: pl.Series, transform: Callable[[list[str]], list[str]]) -> pl.Series:
    """Return `words` mapped through `transform`, which receives only the distinct values."""
    distinct = words.unique().drop_nulls()
    if distinct.is_empty():
        return words
    return words.replace_strict(distinct, pl.Series(transform(distinct.to_list()), dtype=pl.String))


def convert_rows(
    texts: pl.Series, mask: pl.Series, convert: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Return `texts` with `convert` applied to the rows in `mask`."""
    if not mask.any():
        return texts
    return texts.clone().scatter(mask.arg_true(), convert(texts.filter(mask)))


def transform_rows(texts: pl.Series, mask: pl.Series, transform: Callable[[str], str]) -> pl.Series:
    """Like `convert_rows`, but call `transform` once for each distinct text in `mask`."""
    return convert_rows(
        texts, mask, lambda rows: map_distinct(rows, lambda values: list(map(transform, values)))
    )


@dataclass(frozen=True)
class Language:
    tag: str

    def to_uppercase(self, texts: pl.Expr) -> pl.Expr:
        """Convert `texts` to upper case by the language's rules: Turkish `i` becomes `İ`."""
        case_mapping = load_language_data(self.tag).get("capitals")
        return (texts.str.replace_many(case_mapping) if case_mapping else texts).str.to_uppercase()

    def to_lowercase(self, texts: pl.Expr) -> pl.Expr:
        """Convert `texts` to lower case by the language's rules and strip optional marks."""
        case_mapping = {
            capital: lowercase
            for lowercase, capital in load_language_data(self.tag).get("capitals", {}).items()
        }

        def convert_case(part: pl.Expr) -> pl.Expr:
            mapped = part.str.replace_many(case_mapping) if case_mapping else part
            return mapped.str.to_lowercase()

        def convert_unicode(part: pl.Expr) -> pl.Expr:
            return convert_case(part.str.normalize("NFC")).str.replace_all(OPTIONAL_MARKS, "")

        return convert_by_charset(texts, convert_case, convert_unicode)

    def get_stop_words(self) -> list[str]:
        if configured_words := load_language_data(self.tag).get("stop_words"):
            return list(configured_words.split())
        code = get_primary_language(self.tag)
        return stop_words.get_stop_words(code) if code in stop_words.LANGUAGE_MAPPING else []

    def stem_words(self, words: pl.Series) -> pl.Series:
        """Return the Snowball stems of the lower-case `words`."""
        return map_distinct(words, self.stem_texts)

    def stem_texts(self, words: list[str]) -> list[str]:
        """Like `stem_words`, without the fixed cost of finding the distinct words."""
        try:
            stemmer = Stemmer.Stemmer(
                load_language_data(self.tag).get("stemmer", get_primary_language(self.tag)), 0
            )
        except KeyError:
            return words
        return list(stemmer.stemWords(words))

    @property
    def has_lemmatizer(self) -> bool:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return get_primary_language(self.tag) in SUPPORTED_LANGUAGES

    def lemmatize_words(self, words: pl.Series) -> pl.Series:
        """Return the lower-case lemmas of `words`: `geese` becomes `goose`."""
        if not self.has_lemmatizer:
            return words.str.to_lowercase()
        code, lemmatize = get_primary_language(self.tag), _load_lemmatizer()
        lemmas = map_distinct(
            words, lambda forms: [form and lemmatize(form, code) for form in forms]
        )
        return lemmas.str.to_lowercase()

    def extract_terms(self, texts: pl.Series) -> pl.DataFrame:
        """Return columns `row` and `term`: the stemmed content words of `texts`, in order."""
        if len(texts) < MIN_DEDUPLICATED_TEXTS:
            return self._analyze_texts(texts)
        # Analyzing a word costs far more than looking it up, so each distinct one is analyzed once.
        words = texts.str.split(" ").to_frame("word").with_row_index("row").explode("word")
        words = words.with_columns(key=pl.col("word").hash())
        distinct = words.filter(pl.col("key").is_first_distinct())
        rows, terms = self._analyze_texts(distinct["word"])
        terms_by_key = pl.DataFrame([distinct["key"].gather(rows), terms])
        pairs = words.drop("word").join(terms_by_key, "key", maintain_order="left_right")
        return pairs.drop("key")

    def _analyze_texts(self, texts: pl.Series) -> pl.DataFrame:
        words = (
            texts.to_frame("term")
            .select(self.to_lowercase(pl.col("term")).str.extract_all(WORD))
            .with_row_index("row")
            .explode("term")
            .filter(~pl.col("term").is_in(self.get_stop_words()))
        )
        return words.with_columns(self.stem_words(words["term"]))
