"""A build from English, French and Italian wikis, without an Italian wordnet."""

import re

import pytest
from helpers import (
    ANIMALS,
    PAGES,
    ServerProcess,
    query_column,
    read_edges,
    read_tsv,
    run_cli,
    run_cli_process,
    write_wiki,
    write_wordnet,
)

import kgbuild

FRENCH_SYNSETS = {
    "fr-animal-n": (["animal"], "", []),
    "fr-bird-n": (["oiseau"], "", ["fr-animal-n"]),
    "fr-crane1-n": (["grue"], "", ["fr-bird-n"]),
    "fr-machine-n": (["machine"], "", []),
    "fr-crane2-n": (["grue"], "", ["fr-machine-n"]),
}
FRENCH_PAGES = {
    "Oiseau": "Un '''oiseau''' est un animal à plumes.",
    "Gruidae": "Les '''Gruidae''' forment un groupe.",
    "Macareux": "Le '''macareux''' vit en mer.\n[[Catégorie:Oiseau marin]]",
    "Sterne": "La '''sterne''' est un oiseau de mer.",
    "Machine": "Une '''machine''' est un appareil.",
}
ITALIAN_PAGES = {
    "Gru": "La '''gru''' vive nelle paludi.",
    "Sterna": "La '''sterna''' vola.",
}
# wiki code -> page id -> Wikidata number. The French "Machine" has a deliberately wrong sitelink.
ITEMS = {"en": {1: 1, 2: 2, 3: 3, 6: 6}, "fr": {1: 2, 2: 3, 3: 6, 4: 7, 5: 1}, "it": {1: 3, 2: 7}}


def write_page_props(path, code, items):
    rows = ",".join(f"({page},'wikibase_item','Q{item}',NULL)" for page, item in items.items())
    path.write_text(f"-- Host: db  Database: {code}wiki\nINSERT INTO `page_props` VALUES {rows};\n")
    return path


def add_ilis(path):
    def format_ili(match):
        return f'{match[1]}ili="i{list(ANIMALS).index(match[2]) + 1}"'

    path.write_text(re.sub(r'(<Synset id="(?:fr-)?([^"]*)" )ili=""', format_ili, path.read_text()))
    return path


def read_links_by_pair(build):
    rows = read_tsv(build.path / "alignment.sssom.tsv")
    return {(row["subject_id"].removeprefix("synset:"), row["object_id"]): row for row in rows}


@pytest.fixture(scope="module")
def build_settings(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wikis")
    return {
        "wordnet": [
            add_ilis(write_wordnet(directory / "fr-wn.xml", FRENCH_SYNSETS, "fr", "french")),
            add_ilis(write_wordnet(directory / "en-wn.xml", ANIMALS)),
        ],
        "wikipedia": [
            write_wiki(directory / "z.xml", PAGES),
            write_wiki(directory / "b.xml", FRENCH_PAGES, "fr", {14: "Catégorie"}),
            write_wiki(directory / "a.xml", ITALIAN_PAGES, "it"),
        ],
        "page_props": [
            write_page_props(directory / f"{index}.sql", code, ITEMS[code])
            for index, code in enumerate(["it", "en", "fr"])
        ],
        "output": directory / "output",
        "jobs": 1,
    }


@pytest.fixture(scope="module")
def joint_build(build_settings):
    return kgbuild.build(**build_settings)


@pytest.fixture(scope="module")
def joint_server(joint_build):
    with ServerProcess(joint_build.path) as server:
        yield server


@pytest.fixture(scope="module")
def curated_links(joint_build, build_settings, tmp_path_factory):
    rows = ["crane1-n,article:3,Not", "crane1-n,article:it/1,", "fr-bird-n,article:fr/1,Not"]
    path = tmp_path_factory.mktemp("verdicts") / "verdicts.csv"
    path.write_text("\n".join(["subject_id,object_id,predicate_modifier", *rows]))
    return set(read_links_by_pair(kgbuild.build(**build_settings, curated=path)))


@pytest.mark.parametrize(
    "pair",
    [("crane1-n", "article:fr/2"), ("fr-crane1-n", "article:fr/2"), ("crane1-n", "article:it/1")],
)
def test_link_is_transferred_with_lower_confidence(joint_build, pair):
    links = read_links_by_pair(joint_build)
    source_confidence = float(links["crane1-n", "article:3"]["confidence"])
    assert "carried over" in links[pair]["comment"]
    assert "Crane (bird)" in links[pair]["comment"]
    assert 0.5 < float(links[pair]["confidence"]) < source_confidence


def test_reason_cites_supporting_wikis(joint_build):
    assert "also: in fr" in read_links_by_pair(joint_build)["bird-n", "article:2"]["comment"]


def test_link_is_not_transferred_to_other_languages_synsets_or_other_senses(joint_build):
    unexpected = {("fr-crane1-n", "article:3"), ("fr-crane2-n", "article:fr/2")}
    assert not unexpected & set(read_links_by_pair(joint_build))


def test_edges_are_transferred_from_any_wiki(joint_build):
    rows = read_tsv(joint_build.path / "hypernyms.tsv")
    edges = {row["hyponym_id"]: row for row in rows if row["hypernym_id"] == "synset:bird-n"}
    assert set(edges) >= {"article:6", "article:fr/3", "article:fr/4", "article:it/2"}
    assert "carried over from en" in edges["article:fr/3"]["evidence"]
    assert "carried over from fr" in edges["article:it/2"]["evidence"]


def test_conflicts_list_both_sides(joint_build):
    rows = read_tsv(joint_build.path / "conflicts.tsv")
    links = [(row["article_id"], row["synset_id"]) for row in rows if row["statement"] == "link"]
    assert links == [("article:1", "synset:animal-n"), ("article:fr/5", "synset:fr-machine-n")]


@pytest.mark.parametrize(
    ("pattern", "expected_path"),
    [
        ('?x skos:prefLabel "Puffin"@en', "article/6"),
        ('?x skos:prefLabel "Macareux"@fr', "article/fr/3"),
        ("?x a kg:Category", "category/fr/Oiseau_marin"),
    ],
)
def test_only_secondary_wikis_have_their_code_in_iris(joint_build, pattern, expected_path):
    assert query_column(joint_build.path, pattern) == [joint_build.base_iri + expected_path]


def test_manifest_counts_the_articles_of_all_wikis(joint_build):
    expected = len(PAGES) + len(FRENCH_PAGES) + len(ITALIAN_PAGES)
    assert joint_build.manifest["counts"]["articles"] == expected


def test_saved_query_finds_titles_across_languages(joint_build):
    rows = kgbuild.query("across-languages", {"word": "grue"}, output=joint_build.path)
    assert {"Crane (bird)", "Gru"} <= {row["title"] for row in rows}


def test_explain_accepts_a_language(joint_build):
    process = run_cli("explain", "Machine", "--language", "fr", "--output", joint_build.path)
    assert "article:fr/5" in process.stdout


def test_wikify_accepts_a_language(joint_build):
    document = kgbuild.wikify(
        "Un macareux.", mentions=[(3, 11)], language="fr", output=joint_build.path
    )
    assert document.mentions[0]["iri"] == f"{joint_build.base_iri}article/fr/3"


def test_export_accepts_a_language(joint_build, tmp_path):
    run_cli_process("export", tmp_path / "fr.xml", "--language", "fr", "--output", joint_build.path)
    assert "Macareux" in (tmp_path / "fr.xml").read_text()


def test_crosswalk_has_a_language_column(joint_build):
    rows = read_tsv(joint_build.path / "crosswalk.tsv")
    expected = {("Gru", "it"), ("Gruidae", "fr"), ("Bird", "en")}
    assert expected <= {(row["title"], row["language"]) for row in rows}


def test_article_page_lists_counterparts(joint_server):
    assert "Puffin" in joint_server.get("article/fr/3", "text/html").text


def test_secondary_article_is_served_as_turtle(joint_server):
    assert "Macareux" in joint_server.get("article/fr/3", "text/turtle").text


def test_search_filters_by_language(joint_server):
    html = joint_server.get("search?q=stern&language=it", "text/html").text
    assert "Sterna" in html
    assert "Sterne" not in html


@pytest.mark.parametrize(
    ("query", "expected"), [("language=it", {"it/1"}), ("disputed=on", {"1", "fr/5"})]
)
def test_review_page_filters_by_wiki_or_conflict(joint_server, query, expected):
    html = joint_server.get(f"review?{query}").text
    assert set(re.findall(r'data-object="article:([^"]+)"', html)) == expected


def test_primary_wiki_verdict_applies_to_counterparts_without_their_own(curated_links):
    assert {article for synset, article in curated_links if "crane1" in synset} == {"article:it/1"}


def test_secondary_wiki_verdict_does_not_apply_to_the_primary_wiki(curated_links):
    assert {article for synset, article in curated_links if "bird" in synset} == {"article:2"}


def test_page_props_of_another_wiki_are_rejected(build, tmp_path):
    with pytest.raises(kgbuild.KgbuildError, match=r"de\.sql: .*page props.*dewiki"):
        build(page_props=write_page_props(tmp_path / "de.sql", "de", {1: 1}))


def test_edge_to_a_synset_without_lemmas_is_mapped_to_the_main_wordnet(tmp_path, output):
    """The senses of the defining word share only a hypernym that French does not lexicalize."""
    synsets = {
        "fr-bird-n": ([], "", []),
        "fr-crane1-n": (["grue"], "", ["fr-bird-n"]),
        "fr-crane2-n": (["grue"], "", ["fr-bird-n"]),
    }
    pages = {"Demoiselle": "La '''demoiselle''' est une grue."}
    wordnets = [
        add_ilis(write_wordnet(tmp_path / "en-wn.xml", ANIMALS)),
        add_ilis(write_wordnet(tmp_path / "fr-wn.xml", synsets, "fr", "french")),
    ]
    wikis = [write_wiki(tmp_path / "en.xml", PAGES), write_wiki(tmp_path / "fr.xml", pages, "fr")]
    edges = read_edges(kgbuild.build(wordnets, wikis, output=output, jobs=1))
    assert {hypernym for hyponym, hypernym in edges if hyponym == "Demoiselle"} == {"bird"}
