"""Polars expressions that format IRIs and literals in canonical N-Triples."""

from collections.abc import Callable

import polars as pl
from rdflib import URIRef

from kgbuild.article_ids import SECONDARY_WIKI_OFFSET, format_article_name
from kgbuild.language.words import convert_rows, transform_rows
from kgbuild.rdf import iris
from kgbuild.rdf.iris import IriFactory, ResourceKind
from kgbuild.rdf.vocabularies import XSD, Vocabulary

_SHORT_ESCAPES = {"\b": "b", "\t": "t", "\n": "n", "\f": "f", "\r": "r", '"': '"', "\\": "\\"}
_ESCAPES = {
    chr(code_point): f"\\u{code_point:04X}" for code_point in (*range(32), 0x7F, 0xFFFE, 0xFFFF)
}
_ESCAPES |= {character: f"\\{letter}" for character, letter in _SHORT_ESCAPES.items()}
_ESCAPED_CHARACTER = f"[{''.join(rf'\x{{{ord(character):X}}}' for character in _ESCAPES)}]"


def encode_names(name: pl.Expr, encoder: Callable[[str], str] = iris.encode_segment) -> pl.Expr:
    """Apply `encoder` to each `name`, calling Python only for names that need escaping."""

    def encode_batch(names: pl.Series) -> pl.Series:
        return transform_rows(names, ~names.str.contains(iris.PLAIN_NAME), encoder)

    return name.cast(pl.String).map_batches(encode_batch, pl.String, is_elementwise=True)


def build_local_names(kind: ResourceKind, name: pl.Expr) -> pl.Expr:
    """Vectorized `iris.get_local_name`. If `kind` is "article", `name` holds article ids."""

    def format_article_names(ids: pl.Series) -> pl.Series:
        secondary_indices, names = (ids >= SECONDARY_WIKI_OFFSET).arg_true(), ids.cast(pl.String)
        secondary_names = [
            format_article_name(article_id) for article_id in ids.gather(secondary_indices)
        ]
        return names.scatter(secondary_indices, secondary_names) if secondary_names else names

    if kind == "article":
        return name.cast(pl.Int64).map_batches(format_article_names, pl.String, is_elementwise=True)
    return encode_names(name)


def build_curies(kind: ResourceKind, name: pl.Expr) -> pl.Expr:
    """Return ids for the TSV files, such as `synset:oewn-02086723-n` or `article:12`."""
    return f"{kind}:" + build_local_names(kind, name)


def format_iris(namespace: str, name: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit(f"<{namespace}"), name, pl.lit(">"))


def mint_iris(iri_factory: IriFactory, kind: ResourceKind, name: pl.Expr) -> pl.Expr:
    return format_iris(iri_factory.get_namespace(kind), build_local_names(kind, name))


def format_constant(term: URIRef) -> pl.Expr:
    return pl.lit(f"<{term}>")


def format_vocabulary_terms(vocabulary: Vocabulary, name: pl.Expr) -> pl.Expr:
    """Return the IRI in `vocabulary` of each `name`. An undeclared name raises an error."""

    def look_up_terms(names: pl.Series) -> pl.Series:
        iris_by_name = {name: f"<{vocabulary[name]}>" for name in names.unique().drop_nulls()}
        return names.replace(iris_by_name)

    return name.cast(pl.String).map_batches(look_up_terms, pl.String, is_elementwise=True)


def format_strings(value: pl.Expr) -> pl.Expr:
    def escape_batch(texts: pl.Series) -> pl.Series:
        needs_escapes = texts.str.contains(_ESCAPED_CHARACTER)
        return convert_rows(texts, needs_escapes, lambda rows: rows.str.replace_many(_ESCAPES))

    escaped = value.map_batches(escape_batch, pl.String, is_elementwise=True)
    return pl.concat_str(pl.lit('"'), escaped, pl.lit('"'))


def format_tagged_strings(value: pl.Expr, language: pl.Expr) -> pl.Expr:
    return pl.concat_str(format_strings(value), pl.lit("@"), language)


def format_lowercase_strings(name: pl.Expr) -> pl.Expr:
    """Return each `name` as a string literal, lowercased like SPARQL's LCASE."""
    return format_strings(name.str.to_lowercase())


def format_booleans(value: pl.Expr) -> pl.Expr:
    return _format_typed_literals(value, XSD.boolean)


def format_language_tags(tag: pl.Expr) -> pl.Expr:
    return _format_typed_literals(tag, XSD.language)


def format_integers(value: pl.Expr) -> pl.Expr:
    return _format_typed_literals(value, XSD.integer)


def format_doubles(value: pl.Expr) -> pl.Expr:
    """Format each `value` to four decimals, in the lexical form that the store returns."""
    digits = value.round(4).cast(pl.Decimal(18, 4)).cast(pl.String)
    shortest = digits.str.strip_chars_end("0").str.strip_suffix(".")
    return _format_typed_literals(shortest, XSD.double)


def _format_typed_literals(value: pl.Expr, datatype: URIRef) -> pl.Expr:
    return pl.concat_str(pl.lit('"'), value, pl.lit('"^^'), format_constant(datatype))


def build_triples(
    table: pl.DataFrame, *statements: tuple[URIRef | pl.Expr, URIRef | pl.Expr]
) -> pl.DataFrame:
    """Return a triple per (predicate, object) in `statements` and subject in column `s` of `table`.

    Triples with a null term are omitted.
    """
    return pl.concat(
        table.select("s", p=_to_expression(predicate), o=_to_expression(value))
        for predicate, value in statements
    ).drop_nulls()


def _to_expression(value: URIRef | pl.Expr) -> pl.Expr:
    return value if isinstance(value, pl.Expr) else format_constant(value)


def explode_list_column(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """Return one row of `table` per non-null item of the list `column`."""
    return table.explode(column).drop_nulls(column)
