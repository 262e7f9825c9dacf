"""Merge sources into one wordnet. Dangling references are dropped with a warning."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kgbuild.errors import make_file_error
from kgbuild.language.relation_types import RELATION_TYPES
from kgbuild.language.tags import get_primary_language, parse_language_tag
from kgbuild.language.words import convert_rows
from kgbuild.sources.wordnet.details import collect_details, resolve_parts_of_speech
from kgbuild.sources.wordnet.records import LexiconRecord, WordnetFrames, WordnetSource, build_frame
from kgbuild.sources.wordnet.sense_keys import extract_sense_keys
from kgbuild.tables.lexical_details import LexicalDetails
from kgbuild.tables.wordnet import Wordnet, filter_relations

# MultiWordNet's placeholder lemmas for concepts that a language does not lexicalize.
LEXICAL_GAP_LEMMAS = ["GAP!", "PSEUDOGAP!"]
# Hebrew MultiWordNet prefixes some lemmas with an editorial mark.
MARKED_LEMMA = r"^!(\p{Hebrew})"
ILI_PATTERN = r"^i\d+$"  # excludes `in`, which marks a proposed ILI
# For each table with an `id` column, the tables and columns that reference it.
REFERENCES = {
    "synsets": {
        "senses": ["synset"],
        "synset_relations": ["source", "target"],
        "sense_relations": ["target"],
        "definitions": ["owner"],
        "synset_examples": ["owner"],
        "synset_properties": ["owner"],
    },
    "entries": {
        "senses": ["entry"],
        "forms": ["owner"],
        "form_ids": ["owner"],
        "pronunciations": ["owner"],
        "entry_properties": ["owner"],
    },
    "senses": {
        "sense_relations": ["source", "target"],
        "sense_examples": ["owner"],
        "counts": ["owner"],
        "sense_properties": ["owner"],
    },
}
col = pl.col


def merge_sources(sources: Sequence[WordnetSource]) -> tuple[Wordnet, LexicalDetails, list[str]]:
    """Return the merged wordnet of `sources`, its details, and warnings about dropped records."""
    lexicons = _build_lexicon_table(sources)
    frames = _concat_sources(sources)
    warnings = resolve_parts_of_speech(frames)
    language = col("lexicon").replace_strict(lexicons["id"], lexicons["language"])
    synsets = frames.synsets.with_row_index("synset_row").with_columns(
        ili=pl.when(col("ili").str.contains(ILI_PATTERN)).then("ili"), language=language
    )
    entries = frames.entries.with_row_index("entry_row").with_columns(
        col("lemma").str.replace(MARKED_LEMMA, "$1"), language=language
    )
    senses = frames.senses.join(
        entries.select("entry_row", "lemma", "pos", entry="id"), "entry", maintain_order="left"
    ).join(
        synsets.select("synset_row", synset="id", synset_language="language"),
        "synset",
        maintain_order="left",
    )
    if dropped_count := len(frames.senses) - len(senses):
        warnings.append(
            f"{dropped_count:,} senses were dropped: their entry or synset is not loaded"
        )
    entries, senses = (
        table.filter(~col("lemma").is_in(LEXICAL_GAP_LEMMAS)) for table in (entries, senses)
    )
    counts = frames.counts.group_by("owner").agg(pl.sum("count"))
    senses = senses.with_columns(
        count=col("id").replace_strict(counts["owner"], counts["count"], default=0),
        key=extract_sense_keys(senses),
        rank=col("order").rank("ordinal").over("entry_row"),
        language=language,
    )

    synsets, foreign_definitions = _attach_texts(synsets, "definitions", frames.definitions)
    synsets, foreign_examples = _attach_texts(synsets, "examples", frames.synset_examples)
    senses, foreign_sense_examples = _attach_texts(senses, "examples", frames.sense_examples)
    entries, foreign_forms = _attach_texts(entries, "forms", frames.forms)
    foreign_texts = pl.concat([foreign_definitions, foreign_examples])
    translations = foreign_texts.drop_nulls(["owner_language", "language"])
    dropped_count = len(foreign_texts) - len(translations)
    dropped_count += len(foreign_sense_examples) + len(foreign_forms)
    if dropped_count:
        warnings.append(
            f"{dropped_count:,} definitions, examples or forms were dropped: their lexicon is not "
            "loaded, or their sense or entry is in another language"
        )

    raw_synset_relations = _normalize_relation_types(frames.synset_relations)
    raw_sense_relations = _normalize_relation_types(frames.sense_relations)
    synset_relations = filter_relations(raw_synset_relations, synsets)
    sense_relations = filter_relations(raw_sense_relations, senses)
    unresolved_relations = _find_dropped_relations(raw_sense_relations, sense_relations)
    sense_synset_relations = filter_relations(unresolved_relations, senses, synsets)
    warnings += _format_dangling_warning(
        "synset", _find_dropped_relations(raw_synset_relations, synset_relations)
    )
    warnings += _format_dangling_warning(
        "sense", _find_dropped_relations(unresolved_relations, sense_synset_relations)
    )
    wordnet = Wordnet.from_tables(
        lexicons=lexicons,
        synsets=_attach_lemmas(synsets, senses),
        entries=entries,
        senses=senses,
        synset_relations=synset_relations,
        sense_relations=sense_relations,
        sense_synset_relations=sense_synset_relations,
        translations=translations.rename({"owner": "synset"}),
    )
    details, detail_warnings = collect_details(frames, wordnet)
    return wordnet, details, warnings + detail_warnings


def _build_lexicon_table(sources: Sequence[WordnetSource]) -> pl.DataFrame:
    seen_ids = set[str]()
    for source in sources:
        for lexicon in source.lexicons:
            if lexicon.id in seen_ids:
                raise make_file_error(
                    source.path, f"the lexicon {lexicon.id} is loaded more than once"
                )
            seen_ids.add(lexicon.id)
    tables = (build_frame(LexiconRecord, source.lexicons) for source in sources)
    return pl.concat(table.with_columns(source=index) for index, table in enumerate(tables))


def _concat_sources(sources: Sequence[WordnetSource]) -> WordnetFrames:
    parts = [source.frames for source in sources]
    for index, source in enumerate(sources):
        _deduplicate_ids(source.path, source.frames, parts[:index])
    return WordnetFrames.concat_frames(parts)


def _deduplicate_ids(
    path: Path, frames: WordnetFrames, previous_frames: Sequence[WordnetFrames]
) -> None:
    """Prefix each id that also occurs in `previous_frames` with its lexicon's id.

    WN-LMF requires ids to be unique only within one file.
    """
    for name, references in REFERENCES.items():
        table: pl.DataFrame = getattr(frames, name)
        if table["id"].n_unique() < len(table):
            duplicate_ids = table["id"].filter(table["id"].is_duplicated())
            raise make_file_error(path, f"two {name} have the id {duplicate_ids[0]}")
        if not previous_frames:
            continue
        collisions = table.join(
            pl.concat(getattr(previous, name)[["id"]] for previous in previous_frames), "id", "semi"
        )
        if len(collisions):
            old_ids, new_ids = collisions["id"], collisions["lexicon"] + "-" + collisions["id"]
            for table_name, columns in {name: ["id"], **references}.items():
                renamed = getattr(frames, table_name).with_columns(
                    col(columns).replace(old_ids, new_ids)
                )
                setattr(frames, table_name, renamed)
            members = col("members").list.eval(pl.element().replace(old_ids, new_ids))
            frames.synsets = frames.synsets.with_columns(members)


def _attach_texts(
    owners: pl.DataFrame, column: str, texts: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `owners` with their `texts` as the list column `column`, and the other texts.

    A text is not attached if its language differs from its owner's. Such rows have
    `owner_language`, which is null if the owner does not exist.
    """
    tags = {tag: parse_language_tag(tag) or None for tag in texts["language"].unique()}
    primary_languages = {
        tag: get_primary_language(tag)
        for tag in {*tags.values(), *owners["language"].unique()}
        if tag
    }
    normalized_texts = _normalize_whitespace(texts["text"])
    texts = texts.with_columns(
        normalized_texts, col("language").replace_strict(tags, return_dtype=pl.String)
    )
    owners = owners.with_row_index("row")
    owner_rows = owners.select("row", owner="id", owner_language="language")
    texts = texts.filter(col("text") != "").join(owner_rows, "owner", "left", maintain_order="left")
    matches_language = (
        col("language").replace(primary_languages)
        == col("owner_language").replace(primary_languages)
    ).fill_null(False)
    text_lists = texts.filter(matches_language).group_by("row").agg(col("text").alias(column))
    owner_texts = owner_rows.select("row").join(text_lists, "row", "left", maintain_order="left")[
        column
    ]
    foreign_texts = texts.filter(~matches_language).with_columns(field=pl.lit(column))
    return owners.drop("row").with_columns(owner_texts.fill_null([])), foreign_texts


def _normalize_whitespace(texts: pl.Series) -> pl.Series:
    """Collapse whitespace in `texts`, running the slow regex only on rows that need it."""
    is_irregular = texts.str.contains_any(["  ", "\n", "\r", "\t"])
    normalized = convert_rows(
        texts, is_irregular, lambda rows: rows.str.replace_all(r"[ \t\n\r]+", " ")
    )
    return normalized.str.strip_chars()


def _normalize_relation_types(relations: pl.DataFrame) -> pl.DataFrame:
    """Convert each relation type that WN-LMF does not define to a subtype of `other`."""
    relation_type = col("type")
    is_known = relation_type.is_in(RELATION_TYPES)
    return relations.with_columns(
        type=pl.when(is_known).then(relation_type).otherwise(pl.lit("other")),
        subtype=pl.when(~is_known)
        .then(relation_type)
        .when(relation_type == "other")
        .then("subtype"),
    ).unique(maintain_order=True)


def _find_dropped_relations(
    relations: pl.DataFrame, resolved_relations: pl.DataFrame
) -> pl.DataFrame:
    if len(resolved_relations) == len(relations):
        return relations.clear()
    return relations.join(resolved_relations, ["source", "target"], "anti", maintain_order="left")


def _format_dangling_warning(kind: str, dropped_relations: pl.DataFrame) -> list[str]:
    if dropped_relations.is_empty():
        return []
    reason = f"their lexicon is not loaded (example target: {dropped_relations['target'].min()!s})"
    return [f"{len(dropped_relations):,} {kind} relations were dropped: {reason}"]


def _attach_lemmas(synsets: pl.DataFrame, senses: pl.DataFrame) -> pl.DataFrame:
    """Add `lemmas` to `synsets`, ordered by `members`, which holds sense or entry ids."""
    member_senses = senses.filter(col("language") == col("synset_language"))
    member_senses = member_senses.select("id", "entry", "synset_row", "lemma")
    members = synsets.filter(col("members").list.len() > 1).select("synset_row", member="members")
    members = members.explode("member").with_row_index("position")
    for column in ("id", "entry"):
        positions = members.rename({"member": column, "position": f"by_{column}"})
        member_senses = member_senses.join(
            positions, ["synset_row", column], "left", maintain_order="left"
        )
    lemmas = (
        member_senses.select("synset_row", "lemma", position=pl.coalesce("by_id", "by_entry"))
        .sort("position", nulls_last=True, maintain_order=True)
        .unique(["synset_row", "lemma"], keep="first", maintain_order=True)
        .group_by("synset_row")
        .agg(lemmas="lemma")
    )
    synsets = synsets.join(lemmas, "synset_row", "left", maintain_order="left")
    return synsets.with_columns(col("lemmas").fill_null([]))
