import html
import json
import re
import unicodedata
from math import log

import pytest
import rdflib
from helpers import ANIMALS, run_cli, run_cli_process, serve_mock_site, write_wiki, write_wordnet
from hypothesis import given, settings
from hypothesis import strategies as st

import kgbuild

TEXT = "😀 A crane waded in the marsh with a heron, a bird.\r\n"
TEXT += "Wolfgang Amadeus Mozart <3 the violin & Vienna."
FRAGMENTS = [
    *("crane", "double bass", "bass", "Mozart", "Łódź", "😀", " ", " ", "\n", ".", "<b>", "&"),
    *("[", "]", "e\u0301", "\u00ad", "ก", "<a ", "[[Bank]]", "(", ")", "\ud800", "é", "\0"),
    *("http://a.org/violin", "`", "-", "\r\n"),
]


def link_titles(output, text, **options):
    """Return the title of each mention in `text`, by surface."""
    mentions = kgbuild.wikify(text, output=output, **options).mentions
    return {mention["surface"]: mention["title"] for mention in mentions}


def test_terms_are_linked_to_articles_and_synsets(demo):
    crane = kgbuild.wikify(TEXT, output=demo).mentions[0]
    assert (crane["start"], crane["title"]) == (4, "Crane (bird)")
    assert crane["iri"] == "http://localhost:7878/article/5"
    assert crane["url"] == "https://en.wikipedia.org/wiki/Crane_(bird)"
    assert crane["synsets"] == ["http://localhost:7878/synset/demo-00000010-n"]


def test_a_multiword_name_is_one_mention(demo):
    assert "Wolfgang Amadeus Mozart" in link_titles(demo, TEXT)


def test_the_context_selects_the_sense(demo):
    machine = "The crane is a machine that lifts heavy loads with cables, like an excavator."
    assert link_titles(demo, machine)["crane"] == "Crane (machine)"


@settings(max_examples=150)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_spans_do_not_overlap_and_rendering_preserves_the_text(demo, text):
    result, end = kgbuild.wikify(text, output=demo, all_mentions=True), 0
    for mention in result.mentions:
        assert end <= mention["start"] < mention["end"]
        assert text[mention["start"] : (end := mention["end"])] == mention["surface"]
    assert html.unescape(re.sub("<[^>]*>", "", result.render("html"))) == text
    assert re.sub(r"\[([^\[\]]*)\]\(https://en[^)]*\)", r"\1", result.render("markdown")) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "html",
            '<p id="violin"><a href="x">guitar</a><script>drum</script><!-- Vienna --> flute</p>',
        ),
        ("markdown", "[guitar](violin.html) `drum` ![Vienna](x)\n\n```\nbanjo\n```\n\nA flute."),
        ("wikitext", "[[guitar]]s {{cite|violin}} <nowiki>drum</nowiki> and a flute"),
        ("wikitext", "A<ref name=violin 2010/> flute"),
        ("text", "See https://example.org/violin, [[Guitar]] or drum@example.org for a flute."),
    ],
)
def test_markup_and_existing_links_are_not_linked(demo, markup, text):
    result = kgbuild.wikify(text, markup=markup, output=demo)
    assert [mention["surface"] for mention in result.mentions] == ["flute"]
    assert result.render("wikitext") == text.replace("flute", "[[Flute|flute]]")


@pytest.mark.parametrize("markup", ["html", "markdown", "wikitext"])
def test_entities_are_decoded_for_matching(demo, markup):
    text = "A double&nbsp;bass&mdash;and a flu&shy;te in &#321;&oacute;d&#x17A;."
    assert link_titles(demo, text, markup=markup, min_confidence=0) == {
        "double&nbsp;bass": "Double bass",
        "flu&shy;te": "Flute",
        "&#321;&oacute;d&#x17A;": "Łódź",
    }


@pytest.mark.parametrize("markup", ["text", "markdown", "wikitext"])
@pytest.mark.parametrize("start", ["If x<y,", "If x <a then", "As <code is short,", "1 < 2 <b"])
def test_an_unclosed_angle_bracket_does_not_mask_text(demo, markup, start):
    assert "flute" in link_titles(demo, f"{start} a flute sounds.\n\nSo 3>2.", markup=markup)


@pytest.mark.parametrize(
    ("markup", "text", "expected"),
    [
        ("markdown", "Hark!flute", "Hark\\![flute](URL)"),
        ("markdown", "Hark\\!flute", "Hark\\![flute](URL)"),
        ("markdown", "[1]flute", "[1][flute](URL)"),
        ("markdown", "[1]flute\n\n[1]: a.html", "[1]<!---->[flute](URL)\n\n[1]: a.html"),
        ("wikitext", "[1]flute", "[1][[Flute|flute]]"),
        ("wikitext", "[flute", "[<nowiki/>[[Flute|flute]]"),
    ],
)
def test_a_link_is_escaped_from_the_preceding_punctuation(demo, markup, text, expected):
    result = kgbuild.wikify(text, markup=markup, output=demo).render(markup)
    assert result == expected.replace("URL", "https://en.wikipedia.org/wiki/Flute")


@pytest.mark.parametrize(
    ("language", "names", "text", "expected"),
    [
        ("fr", ["Crème brûlée"], "Une crème brûlée.", ["crème brûlée"]),
        ("de", ["Straße"], "Die STRASSE, die Stra\u00adße", ["STRASSE", "Stra\u00adße"]),
        ("ru", ["Йод"], "Это йод, а не иод.", ["йод"]),
        ("ja", ["ガラス"], "これはガラスです。カラス", ["ガラス"]),
        ("th", ["ช้าง", "กรุงเทพมหานครและปริมณฑล"], "มีช้างในกรุงเทพมหานครและปริมณฑลไหม", None),
        ("ko", ["서울", "강"], "서울에서는 강아지가 강을 본다", ["서울", "강"]),
        ("he", ["ירושלים", "של"], "ובִירוּשָׁלַיִם יש שלג", ["ירוּשָׁלַיִם"]),
        ("ar", ["قمر"], "سافر بالقمر ليلا", ["قمر"]),
    ],
)
def test_names_match_in_every_script_and_normalization_form(
    build, output, tmp_path, language, names, text, expected
):
    pages = write_wiki(tmp_path / "w.xml", {name: f"{name} 1." for name in names}, language)
    wordnet = write_wordnet(tmp_path / "n.xml", {"x-n": (names, "x", [])}, language)
    build(pages, wordnet)
    for form in ("NFC", "NFD"):
        source = unicodedata.normalize(form, text)
        mentions = kgbuild.wikify(
            source, min_confidence=0, all_mentions=True, output=output
        ).mentions
        surfaces = [source[mention["start"] : mention["end"]] for mention in mentions]
        assert surfaces == [unicodedata.normalize(form, name) for name in expected or names]


def test_a_page_with_a_declared_encoding_is_output_as_utf_8(demo, tmp_path):
    page = '<meta charset="iso-8859-2"><p>Żółć: a flute from Łódź.</p>'
    (tmp_path / "a.html").write_bytes(page.encode("iso-8859-2"))
    stdout = run_cli("wikify", tmp_path / "a.html", "--format", "html", "--output", demo).stdout
    assert re.sub("</?a[^>]*>", "", stdout) == page.replace("iso-8859-2", "utf-8")
    assert ">Łódź</a>" in stdout


@pytest.mark.parametrize("density", [4, 0.04])
def test_density_limits_the_link_count(demo, density):
    assert len(link_titles(demo, TEXT + " so" * 30, density=density)) == 2


def test_a_density_out_of_range_is_rejected(demo):
    with pytest.raises(kgbuild.KgbuildError, match="from 2 to 10"):
        link_titles(demo, TEXT, density=50)


def test_min_confidence_filters_links(demo):
    assert link_titles(demo, TEXT + " so" * 30, min_confidence=1) == {}


def test_all_mentions_links_repeated_terms(demo):
    assert len(kgbuild.wikify("violin, violin", all_mentions=True, output=demo).mentions) == 2


@pytest.mark.parametrize("method", ["learned", "milne-witten", "wikify"])
def test_given_mentions_ignore_their_titles(demo, method):
    spans = [{"start": 4, "end": 10, "title": "Dog"}, {"start": 15, "end": 20, "title": "Dog"}]
    line = json.dumps({"id": 7, "text": "The violin and xyzzy.", "mentions": spans})
    process = run_cli_process(
        "wikify", "--given-mentions", "--method", method, "--output", demo, input=line
    )
    record = json.loads(process.stdout)
    assert (record["id"], [mention["title"] for mention in record["mentions"]]) == (
        7,
        ["Violin", None],
    )


@pytest.mark.parametrize("text", [" ", "\n", "-", "\0"])
def test_a_given_mention_without_a_word_is_not_linked(demo, text):
    assert link_titles(demo, text, mentions=[(0, 1)]) == {text: None}


def test_a_long_document_is_linked_to_its_end(demo):
    text = "Some words of no interest.\n" * 40_000 + "A theremin."
    assert [mention["start"] for mention in kgbuild.wikify(text, output=demo).mentions] == [
        len(text) - 9
    ]


def test_a_text_file_is_read_unchanged(demo, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    assert (
        json.loads(run_cli("wikify", tmp_path / "a.txt", "--output", demo).stdout)["text"] == TEXT
    )


def test_a_url_is_fetched_and_rendered_as_nif(demo):
    page = "<title>violin</title><p>Łódź</p>".encode("iso-8859-2")

    def respond(handler):
        handler.reply(page, Content_Type="text/html; charset=iso-8859-2")

    with serve_mock_site(respond) as (url, _):
        turtle = run_cli("wikify", url, "--format", "nif", "--output", demo).stdout
    graph = rdflib.Graph().parse(data=turtle)
    [(phrase, anchor)] = graph.query("SELECT ?s ?a { ?s nif:anchorOf ?a ; itsrdf:taIdentRef ?o }")
    assert (str(phrase), str(anchor)) == (f"{url}#char=24,28", "Łódź")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{broken", "not a JSON object"),
        ('{"body": "x"}', 'with a "text"'),
        ('{"text": "x", "mentions": [{"start": 0, "end": 9}]}', "not within the text"),
        ('{"text": "x", "mentions": [{"start": 0.0, "end": "1"}]}', "must be integers"),
        ('{"text": "😀 ab", "mentions": [{"start": 3, "end": 4, "surface": "a"}]}', "code points"),
    ],
)
def test_an_invalid_line_is_reported_with_its_number(demo, line, message):
    text = '{"text": "", "mentions": []}\n' + line
    error = run_cli_process(
        "wikify", "--given-mentions", "--output", demo, input=text, status=2
    ).stderr
    assert "stdin, line 2: " in error
    assert message in error


@pytest.fixture(scope="module")
def two_wikis(tmp_path_factory):
    """The output directory of a build with an English and a French wiki."""
    directory = tmp_path_factory.mktemp("two_wikis")
    pages = {"Bird": "A bird is an animal.", "Fowl": "#REDIRECT [[Bird]]"}
    pages |= {f"P{index}": "[[bird]] " + "[[egg]]" * (index < 2) for index in range(3)}
    pages |= {"Lone": "[[Rock]]", "Q": "[[Rock]]"}
    english = write_wiki(directory / "en.xml", pages)
    french = write_wiki(directory / "fr.xml", {"Oiseau": "Un oiseau est un animal."}, "fr")
    wordnet = write_wordnet(directory / "wordnet.xml", ANIMALS)
    kgbuild.build(wordnet, [english, french], output=directory / "output", jobs=1)
    return directory / "output"


def test_relatedness_follows_the_milne_witten_formula(two_wikis):
    expected = 1 - (log(3) - log(2)) / (log(5 + 1) - log(2))
    assert kgbuild.relatedness("fowl", "Egg", output=two_wikis) == pytest.approx(expected)


def test_relatedness_is_zero_without_shared_inlinks(two_wikis):
    assert kgbuild.relatedness("Bird", "Rock", output=two_wikis) == 0


def test_relatedness_rejects_an_unknown_title(two_wikis):
    with pytest.raises(kgbuild.KgbuildError, match="no page"):
        kgbuild.relatedness("Bird", "Nothing", output=two_wikis)


def test_the_first_wiki_is_the_default(two_wikis):
    assert link_titles(two_wikis, "bird, oiseau") == {"bird": "Bird"}


def test_language_selects_the_wiki(two_wikis):
    [mention] = kgbuild.wikify("bird, oiseau", language="fr", output=two_wikis).mentions
    assert mention["iri"] == "http://localhost:7878/article/fr/1"
    assert mention["url"] == "https://fr.wikipedia.org/wiki/Oiseau"


def test_a_language_that_is_not_in_the_build_is_rejected(two_wikis):
    with pytest.raises(kgbuild.KgbuildError, match="no wiki in 'de'"):
        link_titles(two_wikis, "Vogel", language="de")
