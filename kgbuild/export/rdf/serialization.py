"""Serialize sorted triples as N-Triples or Turtle."""

import io

import polars as pl

from kgbuild.language.words import convert_rows
from kgbuild.rdf.iris import IriFactory
from kgbuild.rdf.vocabularies import XSD

# Parsers disagree on Turtle local names outside this subset, such as those ending in a dot.
SAFE_LOCAL_NAME = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?"


def serialize_ntriples(triples: pl.DataFrame) -> bytes:
    return _serialize_rows(triples.select("s", "p", "o"), " .\n")


def format_turtle_header(iris: IriFactory) -> bytes:
    lines = (f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in iris.prefixes.items())
    return "".join(lines).encode()


def abbreviate_iris(terms: pl.Series, iris: IriFactory) -> pl.Series:
    """Return the N-Triples `terms` with each IRI as a prefixed name, where that is safe."""
    longest_first = sorted(iris.prefixes.items(), key=lambda pair: -len(pair[1]))
    replacements = {f"<{namespace}": f"{prefix}:" for prefix, namespace in longest_first}
    safe_iri_pattern = f"^(?:{'|'.join(map(pl.escape_regex, replacements))}){SAFE_LOCAL_NAME}>$"
    return convert_rows(
        terms,
        terms.str.contains(safe_iri_pattern),
        lambda safe: safe.str.strip_suffix(">").str.replace_many(replacements, leftmost=True),
    )


def abbreviate_terms(triples: pl.DataFrame, iris: IriFactory) -> pl.DataFrame:
    """Return `triples` with prefixed names and Turtle's literal shorthands."""

    def shorten_sorted_iris(terms: pl.Series) -> pl.Series:
        run_ids = terms.rle_id()
        return abbreviate_iris(terms.filter(run_ids.is_first_distinct()), iris).gather(run_ids)

    predicates, objects = triples["p"].unique(), pl.col("o")
    short_predicates = abbreviate_iris(predicates, iris).replace("rdf:type", "a")
    integer_suffix, double_suffix = (f'"^^<{term}>' for term in (XSD.integer, XSD.double))
    return triples.with_columns(
        shorten_sorted_iris(triples["s"]),
        pl.col("p").replace(predicates, short_predicates),
        abbreviate_iris(triples["o"], iris),
    ).with_columns(
        o=pl.when(objects.str.ends_with(integer_suffix))
        .then(objects.str.strip_suffix(integer_suffix).str.strip_prefix('"'))
        .when(objects.str.ends_with(double_suffix))
        .then(objects.str.strip_suffix(double_suffix) + '"^^xsd:double')
        .otherwise(objects)
    )


def serialize_turtle(abbreviated: pl.DataFrame) -> bytes:
    subject, predicate = pl.col("s"), pl.col("p")
    is_new_subject = subject.ne_missing(subject.shift())
    is_new_predicate = is_new_subject | predicate.ne_missing(predicate.shift())
    terminator = (
        pl.when(is_new_subject.shift(-1, fill_value=True))
        .then(pl.lit("."))
        .when(is_new_predicate.shift(-1))
        .then(pl.lit(";"))
        .otherwise(pl.lit(","))
    )
    columns = abbreviated.select(
        s=pl.when(is_new_subject).then("\n" + subject).otherwise(pl.lit("   ")),
        p=pl.when(is_new_predicate).then(predicate).otherwise(pl.lit("   ")),
        o="o",
        end=terminator,
    )
    return _serialize_rows(columns, "\n")


def _serialize_rows(columns: pl.DataFrame, terminator: str) -> bytes:
    buffer = io.BytesIO()
    columns.write_csv(
        buffer, include_header=False, separator=" ", line_terminator=terminator, quote_style="never"
    )
    return buffer.getvalue()
