"""Normalize page titles and link targets as MediaWiki does."""

import html
from urllib.parse import unquote

import polars as pl

from kgbuild.language.words import Language, transform_rows
from kgbuild.tables.site import Site

SPACES = r"[_\s\u{180e}]+"
DIRECTION_MARKS = r"[\u{200e}\u{200f}\u{202a}-\u{202e}]"
_SIMPLE_TITLE = r"^[\p{L}\p{N}](?: ?[\p{L}\p{M}\p{N},.'()–-])*$"
ILLEGAL_CHARACTERS = r"[<>\[\]{}|\x00-\x1f]"


def unescape_targets(targets: pl.Series) -> pl.Series:
    """Decode HTML entities and percent-encoding in the few `targets` that contain them."""
    is_escaped = targets.str.contains(r"&#?\w+;|%[\dA-Fa-f]{2}")
    return transform_rows(targets, is_escaped, _unescape_target)


def _unescape_target(target: str) -> str:
    return html.unescape(unquote(target))


def normalize_title_spacing(title: pl.Expr) -> pl.Expr:
    """Collapse whitespace and underscores in `title`, and remove direction marks."""
    # Match only irregular whitespace, so that most titles are not copied.
    irregular_spaces = rf"{SPACES}[_\s]|[_\s\u{{180e}}--[ ]]"
    title = title.str.replace_all(DIRECTION_MARKS, "").str.replace_all(irregular_spaces, " ")
    return title.str.strip_chars(" ")


def capitalise_title(title: pl.Expr, site: Site) -> pl.Expr:
    """Capitalise the first letter of `title`, unless `site` is case-sensitive."""
    if not site.capitalised:
        return title
    initial = title.str.head(1)
    uppercase_initial = Language(site.language).to_uppercase(initial)
    # MediaWiki does not capitalise ß or Georgian letters.
    is_unchanged = (uppercase_initial.str.len_chars() > 1) | initial.is_between(
        pl.lit("ა"), pl.lit("ჿ")
    )
    return pl.when(is_unchanged).then(title).otherwise(uppercase_initial + title.str.slice(1))


def parse_link_targets(raw_targets: pl.Series, site: Site) -> pl.DataFrame:
    """Parse `raw_targets` into `target`, lower-case `prefix`, `section` and `escaped`.

    `escaped` is true for a leading colon, which turns a category tag into an ordinary link.
    """
    # Fast path: most targets need only their first letter capitalised.
    is_simple = raw_targets.str.contains(_SIMPLE_TITLE).fill_null(False)
    complex_rows = (~is_simple).arg_true()
    parsed = _parse_complex_targets(raw_targets.gather(complex_rows), site)
    targets = raw_targets.to_frame("title").select(
        section=False,
        escaped=False,
        target=capitalise_title(pl.col("title"), site),
        prefix=pl.lit(None, pl.String),
    )
    return (
        pl.DataFrame([column.scatter(complex_rows, parsed[column.name]) for column in targets])
        if len(complex_rows)
        else targets
    )


def _parse_complex_targets(raw_targets: pl.Series, site: Site) -> pl.DataFrame:
    text, title = pl.col("text"), pl.col("title")
    parts = text.str.strip_prefix(":").str.splitn("#", 2)
    prefix = title.str.splitn(":", 2)
    return (
        unescape_targets(raw_targets)
        .to_frame("text")
        .lazy()
        .select(
            title=normalize_title_spacing(parts.struct[0]),
            section=parts.struct[1].fill_null("") != "",
            escaped=text.str.starts_with(":"),
        )
        .select(
            "section",
            "escaped",
            target=pl.when(title != "", ~title.str.contains(ILLEGAL_CHARACTERS)).then(
                capitalise_title(title, site)
            ),
            prefix=pl.when(prefix.struct[1].is_not_null()).then(
                prefix.struct[0].str.strip_chars(" ").str.to_lowercase()
            ),
        )
        .collect()
    )
