"""Extract a page's short description from its template calls."""

import polars as pl

from kgbuild.language.words import convert_rows
from kgbuild.sources.wikipedia.leads.plain_text import render_plain_text, restore_script_tags
from kgbuild.sources.wikipedia.leads.template_expansion import PLACEHOLDER, TemplateExpander
from kgbuild.sources.wikipedia.markup.prose import MAX_CALL_BYTES
from kgbuild.sources.wikipedia.markup_config import MarkupConfig

_MAGIC_WORD = r"^\s*SHORTDESC:"
_MARKUP = r"[=|&<{\[\x00-\x1f]|''"
_FIRST_ARGUMENT_TEMPLATE = "/first argument"
MAX_CHARACTER_BYTES = 4


def extract_descriptions(calls: pl.DataFrame, markup_config: MarkupConfig) -> pl.DataFrame:
    """Return `row` and `description` for the pages of `calls` (`row`, `name`, `call`)."""
    call, description = pl.col("call"), pl.col("description")
    is_magic_word = call.str.contains(_MAGIC_WORD)
    is_template = pl.col("name").str.contains(
        f"^{markup_config.get_pattern('description_template')}$"
    )
    is_complete = call.str.len_bytes() <= MAX_CALL_BYTES - MAX_CHARACTER_BYTES
    rows = calls.filter(is_magic_word | is_template, is_complete).select(
        "row",
        description=pl.when(is_magic_word)
        .then(call.str.replace(_MAGIC_WORD, "1=").str.replace(r"\|\s*noreplace\s*$", ""))
        .otherwise(call.str.splitn("|", 2).struct[1].fill_null("")),
    )
    descriptions = convert_rows(
        rows["description"],
        rows["description"].str.contains(_MARKUP),
        lambda texts: _render_first_arguments(texts, markup_config),
    )
    return (
        rows.with_columns(description=descriptions.str.strip_chars())
        .filter(~description.str.contains(rf"(?i)^none$|^$|[{{{PLACEHOLDER}]"))
        .unique("row", keep="first", maintain_order=True)
    )


def _render_first_arguments(argument_lists: pl.Series, markup_config: MarkupConfig) -> pl.Series:
    def get_template(name: str) -> str | None:
        is_wrapper = name == _FIRST_ARGUMENT_TEMPLATE
        return "{{{1|}}}" if is_wrapper else markup_config.get_bundled_template(name)

    wikitexts = [
        TemplateExpander(get_template, markup_config.format_number).expand_call(
            f"{_FIRST_ARGUMENT_TEMPLATE}|{arguments}"
        )
        for arguments in pl.select(restore_script_tags(pl.lit(argument_lists))).to_series()
    ]
    # Without a prefix, the renderer would drop an italic line as a hatnote.
    return render_plain_text("<nowiki/>" + pl.Series(wikitexts, dtype=pl.String), markup_config)
