"""`kgbuild watlink`: methods, input formats, expansion and evaluation."""

import gzip
import random
import struct
from graphlib import TopologicalSorter

import pytest
from helpers import run_cli, run_cli_process, write_wordnet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import kgbuild

SYNSETS = "1\t1\tcrane\n2\t2\tbird, fowl\n3\t2\tcrane, derrick\n4\t2\tmachine, lifting_gear\n"
PAIRS = (
    "crane\tbird\t3\ncrane\tfowl\t2\nderrick\tmachine\t2\ncrane\tlifting_gear\t1\nemu\tbird\t9\n"
)
VECTORS = {"crane": (1, 0, 0), "bird": (0, 1, 0), "machine": (0, 1, 0.1), "fowl": (0, 0, 1)}


def write_inputs(directory, pairs=PAIRS, synsets=SYNSETS):
    paths = directory / "synsets", directory / "pairs"
    for path, content in zip(paths, (synsets, pairs), strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


def write_vectors(path, *, binary, declared_count=4):
    def encode_vector(vector):
        return struct.pack("<3f", *vector) if binary else "{} {} {}".format(*vector).encode()

    lines = [b"%b %b\n" % (word.encode(), encode_vector(row)) for word, row in VECTORS.items()]
    path.write_bytes(b"%d 3\n" % declared_count + b"".join(lines))
    return path


def generate_input_lines(seed):
    """Return the lines of a random pairs file and a random synsets file."""
    rng, words = random.Random(seed), [f"w{index}" for index in range(30)]
    word_sets = {frozenset(rng.sample(words, rng.randint(1, 2))) for _ in range(30)}
    synsets = [
        f"{index}\t{len(members)}\t{', '.join(members)}\n"
        for index, members in enumerate(sorted(map(sorted, word_sets)))
    ]
    return ["{}\t{}\n".format(*rng.sample(words, 2)) for _ in range(120)], synsets


@pytest.fixture
def run_watlink(tmp_path):
    """A function that returns {(hyponym id, hypernym id): score} for the given file contents."""

    def compute_edges(pairs=PAIRS, synsets=SYNSETS, **options):
        table = kgbuild.watlink(*write_inputs(tmp_path, pairs, synsets), **options)
        return {
            (hyponym, hypernym["id"]): hypernym["score"]
            for hyponym, _, hypernyms in table.rows()
            for hypernym in hypernyms
        }

    return compute_edges


@pytest.fixture(scope="module")
def linked_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("watlink")
    (directory / "linked.tsv").write_text(run_cli("watlink", *write_inputs(directory)).stdout)
    return directory / "linked.tsv"


def test_paper_method_assigns_hypernyms_to_every_sense_of_the_hyponym(run_watlink):
    assert set(run_watlink(method="paper")) == {("1", "2"), ("1", "4"), ("3", "2"), ("3", "4")}


def test_learned_method_disambiguates_the_hyponym(run_watlink):
    assert set(run_watlink()) == {("1", "2"), ("3", "4")}


@pytest.mark.parametrize("seed", range(5))
def test_result_is_independent_of_line_order(run_watlink, seed):
    pairs, synsets = generate_input_lines(seed)
    edges = run_watlink("".join(pairs), "".join(synsets))
    assert edges
    assert edges == run_watlink("".join(reversed(pairs)), "".join(reversed(synsets)))


@pytest.mark.parametrize("seed", range(5))
def test_result_has_no_cycles_or_transitive_edges(run_watlink, seed):
    parents, ancestors = {}, {}
    for hyponym, hypernym in run_watlink(*map("".join, generate_input_lines(seed))):
        parents.setdefault(hyponym, set()).add(hypernym)
    assert parents
    for node in TopologicalSorter(parents).static_order():  # raises CycleError
        direct = parents.get(node, set())
        indirect = set().union(*(ancestors[parent] for parent in direct))
        assert not direct & indirect
        ancestors[node] = direct | indirect


@pytest.mark.parametrize(
    "content",
    [
        PAIRS.replace("\t", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        PAIRS.replace("\t", ",").replace("_", " "),
        "Is-a pairs\t\t\n\nHyponym\tHypernym\tCount\n" + PAIRS + "\t\t\n\n",
        "Is-a pairs\n\n" + PAIRS.upper(),
        "".join(
            '"{2}","{1}","{0}"\n'.format(*line.split("\t"))
            for line in ["hyponym\thypernym\tn", *PAIRS.splitlines()]
        ),
        gzip.compress(PAIRS.encode()),
    ],
    ids=["bom-crlf-semicolons", "commas", "title-and-header", "upper-case", "quoted", "gzip"],
)
def test_format_variants_give_the_same_result(run_watlink, content):
    assert run_watlink(content) == run_watlink()


@pytest.mark.parametrize("line", ["crane", "crane\tbird\tmany", "crane\tbird\t1,234", "a\tb\t1\tc"])
def test_invalid_pair_is_reported_with_its_line(run_watlink, line):
    with pytest.raises(kgbuild.KgbuildError, match="pairs, line 6: "):
        run_watlink(PAIRS + line)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('ab \t\n\r",;|#1\0é', max_size=30), st.sampled_from(["pairs", "synsets"]))
def test_arbitrary_text_is_parsed_or_rejected_with_a_line(run_watlink, text, filename):
    try:
        assert isinstance(run_watlink(**{filename: text}, method="paper"), dict)
    except kgbuild.KgbuildError as error:
        assert f"{filename}, line" in str(error)


def test_no_matching_pair_gives_a_warning_and_no_edges(tmp_path):
    process = run_cli_process("watlink", *write_inputs(tmp_path, "emu\tbird\n"))
    assert "no pair" in process.stderr
    assert [line.split("\t")[3] for line in process.stdout.splitlines()] == ["0"] * 4


@pytest.mark.parametrize(
    ("glosses", "expected_edge"),
    [("1\ta low voice\n2\ta fish", ("2", "3")), ("1\ta fish\n2\ta low voice", ("1", "3"))],
)
def test_glosses_break_ties_between_senses(run_watlink, tmp_path, glosses, expected_edge):
    synsets = "1\t1\tbass\n2\t1\tbass\n3\t1\tfish\n4\t1\tvoice\n"
    (tmp_path / "glosses").write_text(glosses)
    edges = run_watlink("bass\tfish\n", synsets, glosses=tmp_path / "glosses")
    assert max(edges, key=edges.get) == expected_edge


@pytest.mark.parametrize("binary", [False, True])
def test_expansion_adds_a_neighbour_of_the_hypernym(run_watlink, tmp_path, binary):
    vectors_path = write_vectors(tmp_path / "vectors", binary=binary)
    expanded = run_watlink("crane\tbird\n", method="paper", expand=vectors_path)
    baseline = run_watlink("crane\tbird\n", method="paper")
    assert set(expanded) - set(baseline) == {("1", "4"), ("3", "4")}


@pytest.mark.parametrize("binary", [False, True])
def test_truncated_vector_file_is_rejected(run_watlink, tmp_path, binary):
    vectors_path = write_vectors(tmp_path / "vectors", binary=binary, declared_count=5)
    with pytest.raises(kgbuild.KgbuildError, match="vector 5 of 5 is missing"):
        run_watlink(expand=vectors_path)


def test_output_is_evaluated_against_wordnet_paths(linked_path, tmp_path):
    synsets = {
        "a": (["crane"], "", ["b"]),
        "b": (["wader"], "", ["c"]),
        "c": (["bird"], "", []),
        "d": (["machine"], "", []),
    }
    gold_path = write_wordnet(tmp_path / "gold.xml", synsets)
    scores = kgbuild.evaluate("hypernyms", gold_path, linked=linked_path)
    assert (scores["judged"], scores["path"]["p"]) == (2, 0.5)


def test_output_is_evaluated_against_judged_pairs(linked_path, tmp_path):
    (gold_path := tmp_path / "judged.csv").write_text(
        "hyponym,hypernym,judgement\ncrane,fowl,true\nderrick,machine,false\nemu,bird,true\n"
    )
    scores = kgbuild.evaluate("hypernyms", gold_path, linked=linked_path)
    assert scores["pairs"] == {"p": 0.5, "r": 0.5, "f1": 0.5, "n": 2}
