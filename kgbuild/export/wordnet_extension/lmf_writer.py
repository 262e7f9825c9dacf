"""Write additions as a WN-LMF 1.4 lexicon extension, one partition at a time."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO
from xml.sax.saxutils import quoteattr

import polars as pl

from kgbuild.export.wordnet_extension.additions import Additions
from kgbuild.language.words import transform_rows
from kgbuild.rdf.expressions import build_local_names
from kgbuild.storage.external_sort import partition_by_range
from kgbuild.tables.hypernyms import INSTANCE
from kgbuild.tables.wikipedia import scan_parquet_files
from kgbuild.tables.wordnet import Wordnet

LEXICON_ID = "kgbuild"
XML_HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.4.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
"""
XML_FOOTER = "</LexiconExtension>\n</LexicalResource>\n"
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
INVALID_XML_CHARACTERS = "[\x00-\x1f\ufffe\uffff]"
col = pl.col


def build_new_synset_ids(article_id: pl.Expr) -> pl.Expr:
    """Return ids such as `kgbuild-12-n`, which are stable as long as `article_id` is."""
    return f"{LEXICON_ID}-" + build_local_names("article", article_id).str.replace("/", "-") + "-n"


class ExtensionWriter:
    """Spills additions to `scratch_directory`, because WN-LMF requires entries before synsets."""

    def __init__(self, wordnet: Wordnet, scratch_directory: Path) -> None:
        self._wordnet, self._scratch_directory, self._spill_count = wordnet, scratch_directory, 0

    def add_additions(self, additions: Additions) -> None:
        new_synset = build_new_synset_ids(col("article_id"))
        senses = additions.lemmas.with_columns(synset=pl.coalesce("synset", new_synset))
        senses = senses.with_columns(
            sense=_build_xml_ids(col("name")) + "." + _build_id_suffixes(col("synset"))
        )
        edges = additions.edges.with_columns(synset=new_synset)
        synsets = additions.synsets.with_columns(synset=new_synset)
        with (self._scratch_directory / "synsets.xml").open("ab") as file:
            _write_lines(file, _format_synsets(synsets, senses, edges))
        self._spill_rows("senses", senses.select("name", "sense", "synset", "confidence", "url"))
        self._spill_rows("relations", _build_hyponym_relations(edges))

    def add_synset_edges(self, edges: pl.DataFrame) -> None:
        self._spill_rows("relations", edges.select("synset", line=_format_hypernym_relations()))
        self._spill_rows("relations", _build_hyponym_relations(edges))

    def write_xml(self, file: IO[bytes], attributes: Mapping[str, str]) -> None:
        """Write the extension to `file`, with `attributes` (all but `id`) on its element."""
        base_lexicon = self._wordnet.lexicons.row(0, named=True)
        extends = {"ref": base_lexicon["id"], "version": base_lexicon["version"] or ""}
        opening = _format_opening_tag("LexiconExtension", {"id": LEXICON_ID, **attributes}) + ">\n"
        file.write(f"{XML_HEADER}{opening}{_format_opening_tag('Extends', extends)}/>\n".encode())
        existing_entries = _list_existing_entries(self._wordnet)
        for senses in self._read_partitions("senses", "name"):
            _write_lines(file, _format_entries(senses, existing_entries))
        with (self._scratch_directory / "synsets.xml").open("rb") as synsets:
            file.writelines(synsets)
        # WN-LMF requires a declaration for every id that the file references.
        self._spill_rows("relations", self._list_linked_synsets())
        for relations in self._read_partitions("relations", "synset"):
            opening_tag = pl.format('<ExternalSynset id="{}">', _escape_xml(col("synset")))
            rows = relations.sort("synset", "line")
            _write_lines(
                file, _wrap_in_tags(rows, "synset", opening_tag, pl.lit("</ExternalSynset>"))
            )
        file.write(XML_FOOTER.encode())

    def _list_linked_synsets(self) -> pl.DataFrame:
        senses = pl.scan_parquet(self._list_spill_files("senses"), glob=False).select("synset")
        linked = senses.filter(col("synset").is_in(self._wordnet.synsets["id"].implode())).unique()
        return linked.with_columns(line=pl.lit(None, pl.String)).collect()

    def _spill_rows(self, table: str, rows: pl.DataFrame) -> None:
        self._spill_count += 1
        rows.write_parquet(
            self._scratch_directory / f"{table}-{self._spill_count:06}.parquet", compression="lz4"
        )

    def _list_spill_files(self, table: str) -> list[Path]:
        return sorted(self._scratch_directory.glob(f"{table}-*.parquet"))

    def _read_partitions(self, table: str, key: str) -> Iterator[pl.DataFrame]:
        partitions = partition_by_range(
            scan_parquet_files(*self._list_spill_files(table)), key, self._scratch_directory / table
        )
        return (partition.collect() for partition in partitions)


def _list_existing_entries(wordnet: Wordnet) -> pl.DataFrame:
    """Return each noun's `name`, its `entry` id and the `last_rank` of its senses."""
    senses = wordnet.senses.filter(pos="n").sort("entry", "rank")
    return senses.unique("lemma", keep="last").select("entry", name="lemma", last_rank="rank")


def _format_entries(senses: pl.DataFrame, existing_entries: pl.DataFrame) -> pl.Series:
    """Format `senses` as entries. New senses of `existing_entries` rank after the existing ones."""
    senses = senses.join(existing_entries, on="name", how="left")
    senses = senses.sort("name", "confidence", "synset", descending=[False, True, False])
    rank = col("last_rank").fill_null(0) + pl.int_range(1, pl.len() + 1).over("name")
    line = pl.format(
        '  <Sense id="{}" synset="{}" n="{}" dc:source="{}" confidenceScore="{}"/>',
        *("sense", _escape_xml(col("synset")), rank, _escape_xml(col("url")), "confidence"),
    )
    opening = pl.coalesce(
        pl.format('<ExternalLexicalEntry id="{}">', _escape_xml(col("entry"))),
        pl.format(
            '<LexicalEntry id="{}.n">\n  <Lemma writtenForm="{}" partOfSpeech="n"/>',
            *(_build_xml_ids(col("name")), _escape_xml(col("name"))),
        ),
    )
    tag_prefix = pl.when(col("entry").is_null()).then(pl.lit("")).otherwise(pl.lit("External"))
    return _wrap_in_tags(
        senses.with_columns(line=line), "name", opening, "</" + tag_prefix + "LexicalEntry>"
    )


def _format_synsets(synsets: pl.DataFrame, senses: pl.DataFrame, edges: pl.DataFrame) -> pl.Series:
    members = senses.group_by("synset").agg(members=col("sense").str.join(" "))
    relations = edges.group_by("synset").agg(relations=_format_hypernym_relations().str.join("\n"))
    rows = synsets.join(members, on="synset", maintain_order="left")
    rows = rows.join(relations, on="synset", maintain_order="left")
    element = pl.concat_str(
        pl.format('<Synset id="{}" ili="" partOfSpeech="n" members="{}"', "synset", "members"),
        pl.format(' lexfile="{}"', _escape_xml(col("lexfile"))),
        pl.format(' dc:source="{}" confidenceScore="{}">\n', _escape_xml(col("url")), "confidence"),
        pl.format("  <Definition>{}</Definition>\n", _escape_xml(col("definition"))),
        col("relations") + "\n</Synset>",
        ignore_nulls=True,
    )
    return rows.select(element).to_series()


def get_relation_types(direction: str) -> pl.Expr:
    """Return each edge's WN-LMF relation type for `direction` ("hypernym" or "hyponym")."""
    is_instance = col("kind") == INSTANCE
    return pl.when(is_instance).then(pl.lit(f"instance_{direction}")).otherwise(pl.lit(direction))


def _format_relations(direction: str, target: str) -> pl.Expr:
    return pl.format(
        '  <SynsetRelation relType="{}" target="{}" confidenceScore="{}"/>',
        *(get_relation_types(direction), _escape_xml(col(target)), "confidence"),
    )


def _format_hypernym_relations() -> pl.Expr:
    return _format_relations("hypernym", "hypernym")


def _build_hyponym_relations(edges: pl.DataFrame) -> pl.DataFrame:
    """Return the inverse of `edges`, because WN-LMF readers do not infer inverse relations."""
    return edges.select(synset="hypernym", line=_format_relations("hyponym", "synset"))


def _wrap_in_tags(rows: pl.DataFrame, key: str, opening: pl.Expr, closing: pl.Expr) -> pl.Series:
    """Wrap the `line` values of consecutive `rows` with equal `key` in `opening` and `closing`."""
    is_first, is_last = (col(key).ne_missing(col(key).shift(step)) for step in (1, -1))
    parts = pl.when(is_first).then(opening), col("line"), pl.when(is_last).then(closing)
    return rows.select(pl.concat_str(parts, separator="\n", ignore_nulls=True)).to_series()


def _write_lines(file: IO[bytes], lines: pl.Series) -> None:
    file.write((lines + "\n").str.join("").item().encode())


def _escape_xml(value: pl.Expr) -> pl.Expr:
    return value.str.replace_many(ESCAPES).str.replace_all(INVALID_XML_CHARACTERS, " ")


def _format_opening_tag(name: str, attributes: Mapping[str, str]) -> str:
    values = (
        f" {key}={quoteattr(re.sub(INVALID_XML_CHARACTERS, ' ', value))}"
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(values)}"


def _build_xml_ids(name: pl.Expr) -> pl.Expr:
    escaped_name = _escape_id_characters(name, "A-Za-z0-9 ")
    return f"{LEXICON_ID}-" + escaped_name.str.replace_all(" ", "_", literal=True)


def _build_id_suffixes(synset: pl.Expr) -> pl.Expr:
    return _escape_id_characters(synset.str.strip_prefix(f"{LEXICON_ID}-"), "A-Za-z0-9-")


def _escape_id_characters(name: pl.Expr, allowed_characters: str) -> pl.Expr:
    """Replace characters outside `allowed_characters` with hex code points such as `-e9-`.

    The encoding is injective, so distinct names get distinct ids.
    """
    disallowed = re.compile(f"[^{allowed_characters}]")

    def escape_name(name: str) -> str:
        return disallowed.sub(lambda match: f"-{ord(match[0]):x}-", name)

    def escape_batch(names: pl.Series) -> pl.Series:
        return transform_rows(names, names.str.contains(disallowed.pattern), escape_name)

    return name.map_batches(escape_batch, pl.String, is_elementwise=True)
