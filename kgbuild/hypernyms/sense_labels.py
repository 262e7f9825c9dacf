"""The senses of common defining words in Wikipedia, from `data/<language>.senses.tsv`.

A row identifies its synset by both ILI and sense key, so it applies to any wordnet that has either.
"""

from collections.abc import Collection
from importlib.resources import files

import polars as pl

from kgbuild.language.normalization import normalize_name_column
from kgbuild.language.tags import get_primary_language
from kgbuild.tables.wordnet import Wordnet

SENSE_LABELS = pl.Schema(
    {
        "word": pl.String,  # a word or phrase, not necessarily in the wordnet
        "ili": pl.String,  # null, like `key`, if the word denotes no class: "concept"
        "key": pl.String,  # if several rows share a cue, the context selects one
        "sure": pl.String,  # "no" if the word often has another sense
        "cue": pl.String,  # a regex that the normalised title or lead must match, or null
    }
)
SynsetIdentifier = tuple[str, str]  # an ILI and a sense key
col = pl.col


def read_bundled_labels(language: str) -> pl.DataFrame:
    """Return the bundled `SENSE_LABELS` of `language`; empty if it has none."""
    resource = files("kgbuild.hypernyms") / "data" / f"{get_primary_language(language)}.senses.tsv"
    if not resource.is_file():
        return pl.DataFrame(schema=SENSE_LABELS)
    return pl.read_csv(
        resource.read_bytes(),
        separator="\t",
        comment_prefix="#",
        quote_char=None,
        schema=SENSE_LABELS,
    )


def resolve_labels(labels: pl.DataFrame, wordnet: Wordnet) -> pl.DataFrame:
    """Return `word`, `cue`, `synset` (null for no class) and `reliable_label` for `labels`.

    Labels whose synset is missing from `wordnet` are dropped. In a wordnet without ILIs and sense
    keys, a label resolves if the key's lemma is monosemous.
    """
    synsets = wordnet.synsets.filter(pos="n").select("ili", synset="id")
    senses = wordnet.senses.filter(pos="n").select("lemma", "key", "synset")
    senses = senses.join(synsets, on="synset")
    monosemous = senses.clear()
    is_unidentified = col("ili").is_null() & col("key").is_null()
    if len(senses.filter(is_unidentified)):
        lemmas = senses.with_columns(col("lemma").str.to_lowercase().str.replace_all(" ", "_"))
        monosemous = lemmas.filter(col("lemma").is_unique(), is_unidentified)
    resolved = labels.with_columns(lemma=col("key").str.replace("%.*", ""))
    for key_column, table in {"ili": synsets, "key": senses, "lemma": monosemous}.items():
        table = table.join(resolved, key_column, "semi")
        table = table.select(key_column, col("synset").alias(f"by {key_column}")).sort(pl.all())
        resolved = resolved.join(
            table.unique(key_column, keep="first"), key_column, "left", maintain_order="left"
        )
    resolved = resolved.with_columns(synset=pl.coalesce("by ili", "by key", "by lemma"))
    return resolved.filter(is_unidentified | col("synset").is_not_null()).select(
        normalize_name_column(col("word")), "cue", "synset", reliable_label=col("sure") != "no"
    )


def find_synsets(
    wordnet: Wordnet, identifiers: Collection[SynsetIdentifier]
) -> dict[SynsetIdentifier, str]:
    """Return the synset id in `wordnet` of each of `identifiers` that has one."""
    rows = [(ili, ili, key, "yes", None) for ili, key in identifiers]
    resolved = resolve_labels(pl.DataFrame(rows, SENSE_LABELS, orient="row"), wordnet)
    ids = dict(resolved.select("word", "synset").rows())
    return {(ili, key): ids[ili] for ili, key in identifiers if ili in ids}


def find_common_classes(wordnet: Wordnet) -> pl.Series:
    """Return the synsets of the English labels, which are common classes in any language."""
    return resolve_labels(read_bundled_labels("en"), wordnet)["synset"].drop_nulls().unique()
