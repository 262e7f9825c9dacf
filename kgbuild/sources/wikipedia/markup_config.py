"""Per-wiki markup configuration: namespaces, tags and bundled templates."""

import html
import re
from dataclasses import dataclass
from functools import cache, cached_property
from html.entities import name2codepoint
from typing import Any

import numpy as np
from mwconstants.constants.c_media import MEDIA_EXTENSIONS
from mwconstants.constants.c_namespaces import NAMESPACE_ALIASES

from kgbuild.language.normalization import list_characters
from kgbuild.language.tags import get_primary_language
from kgbuild.language.words import load_language_data
from kgbuild.sources.wikipedia import interwiki
from kgbuild.sources.wikipedia.markup import scanning
from kgbuild.sources.wikipedia.markup.prose import LITERAL_RULE_BASE, RenderRules
from kgbuild.sources.wikipedia.markup.scanning import Bytes, build_name_table
from kgbuild.tables.site import Site

FILE_NAMESPACE, TEMPLATE_NAMESPACE, CATEGORY_NAMESPACE = 6, 10, 14
ALL_LANGUAGES = "mul"  # the language file that applies to every wiki
DISAMBIGUATION_SWITCH = "__DISAMBIG__"
TAGS = {
    scanning.INLINE: "abbr b bdi bdo big cite code data del dfn em font i ins kbd mark noinclude "
    "onlyinclude q rb rp rt rtc ruby s samp section small span strike strong templatestyles "
    "time translate tt tvar u var wbr",
    scanning.SPACING: "br caption dd dl dt h1 h2 h3 h4 h5 h6 li ol poem tbody td tfoot th "
    "thead tr ul",
    scanning.BLOCK: "blockquote center div hr p",
    scanning.ASIDE: "gallery imagemap indicator ref references table",
    scanning.LITERAL: "nowiki",
    scanning.FORMULA: "ce chem math",
    scanning.OPAQUE: "categorytree graph hiero includeonly inputbox mapframe maplink pre score "
    "source syntaxhighlight templatedata timeline",
}
SCRIPT_MARKERS = {"sup": scanning.SUPERSCRIPT_OPEN, "sub": scanning.SUBSCRIPT_OPEN}
INVISIBLE_ENTITIES = {"shy": "", "lrm": "", "rlm": "", "apos": "'"}
SPACE_ENTITIES = dict.fromkeys(["nbsp", "thinsp", "ensp", "emsp"], " ")
# Lower-case letters after a link extend its anchor, in scripts that separate words by spaces.
LINK_TRAIL = (
    r"[\p{Ll}\p{Lo}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
)
NO_MATCH = r"[^\s\S]"


@dataclass(frozen=True)
class MarkupConfig:
    """The markup settings of `site`, from its header and its language file."""

    site: Site

    @cached_property
    def _language_settings(self) -> list[dict[str, Any]]:
        codes = [ALL_LANGUAGES, get_primary_language(self.site.language)]
        return [load_language_data(code).get("wiki", {}) for code in codes]

    def get_pattern(self, key: str) -> str:
        """Return a regex for `key` that unites the language's pattern and the shared one."""
        patterns = [settings[key] for settings in self._language_settings if key in settings]
        return f"(?:{'|'.join(patterns) or NO_MATCH})"

    @property
    def variants(self) -> list[str]:
        """The codes of the wiki's script or regional variants, in order of preference."""
        return list(self._language_settings[-1].get("variants", []))

    @property
    def is_wikimedia(self) -> bool:
        """Whether Wikimedia hosts the wiki, which then has no Semantic MediaWiki syntax."""
        return bool(re.match(r"https://[\w-]+\.wik[a-z]+\.org/", self.site.page_url))

    @cached_property
    def _templates(self) -> dict[str, str]:
        tables = (settings.get("templates", {}) for settings in self._language_settings)
        return {
            name.strip(): body
            for table in tables
            for names, body in table.items()
            for name in names.split("|")
        }

    def get_bundled_template(self, name: str) -> str | None:
        """Return the wikitext of template `name` from the language files, or None."""
        name = name.lower().replace("_", " ")
        family = name[: name.find("-") + 1]
        return self._templates.get(name, self._templates.get(family))

    def normalize_template_title(self, name: str) -> str:
        """Return the page title of template `name`, without its namespace prefix."""
        prefix, colon, unprefixed_name = name.partition(":")
        if colon and prefix.strip().lower() in self._template_prefixes:
            name = unprefixed_name
        title = " ".join(name.replace("_", " ").split())
        return title[:1].upper() + title[1:]

    def format_number(self, number: str) -> str:
        """Format `number`, such as `12500.5`, with the language's separators."""
        if mixed_number := re.fullmatch(r"(\d+)\+(\d+)/(\d+)", number):
            return "{} {}⁄{}".format(*mixed_number.groups())
        thousands_separator, decimal_point = self._language_settings[-1].get(
            "number_separators", ["", "."]
        )
        if not (match := re.fullmatch(r"([-−]?)([1-9]\d{0,30}|0)(?:\.(\d+))?", number, re.ASCII)):
            return number
        integer_part = f"{int(match[2]):,}".replace(",", thousands_separator)
        return match[1] + integer_part + (decimal_point + match[3] if match[3] else "")

    @cached_property
    def _namespace_aliases(self) -> dict[str, list[str]]:
        """The local names of each namespace, keyed by its English name."""
        aliases: dict[str, list[str]] = {}
        for code in (self.site.code, self.site.language):
            for local_name, names in NAMESPACE_ALIASES.get(code, {}).items():
                english_name = names.get("canonical", local_name)
                aliases.setdefault(english_name, []).extend([local_name, *names.get("aliases", [])])
        return aliases

    def _get_prefixes(self, namespace: int, *english_names: str) -> list[str]:
        local_names = [name for name, number in self.site.namespaces.items() if number == namespace]
        aliases = self._namespace_aliases.get(english_names[0], [])
        return [name.lower() for name in [*english_names, *local_names, *aliases]]

    @cached_property
    def _template_prefixes(self) -> list[str]:
        return self._get_prefixes(TEMPLATE_NAMESPACE, "Template")

    @property
    def category_prefixes(self) -> list[str]:
        return self._get_prefixes(CATEGORY_NAMESPACE, "Category")

    @property
    def hidden_prefixes(self) -> list[str]:
        """The prefixes of links that render no text: files, categories and languages."""
        files = self._get_prefixes(FILE_NAMESPACE, "File", "Image")
        return [*files, *self.category_prefixes, *interwiki.LANGUAGES]

    @property
    def foreign_prefixes(self) -> list[str]:
        """The prefixes of links that point outside the main namespace."""
        aliases = [name for names in self._namespace_aliases.values() for name in names]
        local_names = [name.lower() for name in [*self.site.namespaces, *aliases]]
        return [
            *self.hidden_prefixes,
            *local_names,
            *interwiki.PROJECTS,
            *interwiki.CANONICAL_NAMESPACES,
        ]

    @cached_property
    def rules(self) -> RenderRules:
        """The lookup tables that the rendering kernels use."""
        texts = bytearray(b"\0")

        def append_text(text: str) -> int:
            start = len(texts)
            texts.extend(text.encode() + b"\0")
            return start

        # For speed, body text approximates a template by its literal text or required arguments.
        templates = {
            name: sum({1 << int(digit) for digit in re.findall(r"\{\{\{([1-7])\}\}\}", body)})
            if "{{" in body
            else LITERAL_RULE_BASE + append_text(html.unescape(body))
            for name, body in self._templates.items()
            if body
            and (
                "{{" in body
                or len(html.unescape(body).encode()) <= 2 * len(f"{{{{{name}}}}}".encode())
            )
        }
        entities = {name: chr(code_point) for name, code_point in name2codepoint.items()}
        entities |= INVISIBLE_ENTITIES | SPACE_ENTITIES
        entity_offsets = {name: append_text(text) for name, text in entities.items()}
        return RenderRules(
            tags=build_name_table(_encode_tag_actions()),
            templates=build_name_table(templates),
            entities=build_name_table(entity_offsets, ignore_case=False),
            texts=np.frombuffer(texts, np.uint8),
            hidden_prefixes=build_name_table(dict.fromkeys(self.hidden_prefixes, 1)),
            media_extensions=build_name_table(dict.fromkeys([*MEDIA_EXTENSIONS, ".tiff"], 1)),
            link_trail=_build_character_table(
                self._language_settings[-1].get("link_trail", LINK_TRAIL)
            ),
        )


@cache
def _build_character_table(pattern: str) -> Bytes:
    """Return a lookup table of whether each code point up to U+FFFF matches `pattern`."""
    return list_characters(0x10000).str.contains(pattern).to_numpy().astype(np.uint8)


def _encode_tag_actions() -> dict[str, int]:
    paired_tags = [
        (tag, action)
        for action, tag_names in TAGS.items()
        if action >= scanning.ASIDE
        for tag in tag_names.split()
    ]
    simple_tags = {
        tag: action
        for action, tag_names in TAGS.items()
        if action < scanning.ASIDE
        for tag in tag_names.split()
    }
    simple_tags |= {tag: scanning.INLINE + 8 * marker for tag, marker in SCRIPT_MARKERS.items()}
    return simple_tags | {
        tag: action + 8 * index for index, (tag, action) in enumerate(paired_tags)
    }
