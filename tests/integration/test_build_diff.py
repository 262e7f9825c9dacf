"""`kgbuild diff` between two builds whose articles differ."""

from types import SimpleNamespace

import pyoxigraph
import pytest
from helpers import ANIMALS, PAGES, run_cli_process, write_wiki, write_wordnet

import kgbuild


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """An `old` and a `new` build. The new wiki renames, edits and adds one page each."""
    directory = tmp_path_factory.mktemp("diff")
    wordnet, output = write_wordnet(directory / "wordnet.xml", ANIMALS), directory / "output"
    new_pages = {title.replace("Puffin", "Sea parrot"): text for title, text in PAGES.items()}
    new_pages["Machine"] += " It has parts."
    new_pages["Stork"] = "A '''stork''' is a large [[bird]] with long legs."
    old, new = (
        kgbuild.build(wordnet, write_wiki(directory / "wiki.xml", pages), output=output, jobs=1)
        for pages in (PAGES, new_pages)
    )
    return SimpleNamespace(old=old, new=new, output=output)


def test_diff_lists_changed_and_gained_articles(builds):
    changes = kgbuild.diff(output=builds.output)["articles"]
    assert [(row["change"], row["title"], row["old_title"], row["fields"]) for row in changes] == [
        ("changed", "Machine", None, ["lead"]),
        ("changed", "Sea parrot", "Puffin", ["title"]),
        ("gained", "Stork", None, []),
    ]


def test_the_command_compares_two_build_ids(builds):
    process = run_cli_process("diff", builds.new.id, builds.old.id, "--output", builds.output)
    assert "- Stork (article:7)" in process.stdout


def test_the_patch_turns_the_old_graph_into_the_new_graph(builds, tmp_path):
    kgbuild.diff(output=builds.output, patch=tmp_path / "update.rdfp")
    first_line, *lines, last_line = (tmp_path / "update.rdfp").read_text().splitlines()
    assert (first_line, last_line) == ("TX .", "TC .")
    quads = set(builds.old.store)
    for line in lines:
        [quad] = pyoxigraph.parse(line[2:], pyoxigraph.RdfFormat.N_TRIPLES)
        {"A": quads.add, "D": quads.remove}[line[0]](quad)
    assert quads == set(builds.new.store)
