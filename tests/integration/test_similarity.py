"""`compute_similarity` and `kgbuild similarity`, on the demo build."""

import json
from functools import partial

import pytest
from helpers import run_cli_process

import kgbuild


@pytest.fixture
def compute_similarity(demo):
    return partial(kgbuild.compute_similarity, output=demo)


def test_closer_concepts_score_higher(compute_similarity):
    scores = [
        compute_similarity("Violin", other) for other in ("Violin", "Cello", "Drum", "Danube")
    ]
    assert scores[0] == 1 > scores[1] > scores[2] > scores[3] >= 0


def test_score_is_symmetric(compute_similarity):
    assert compute_similarity("bass", "Salmon") == compute_similarity("Salmon", "bass")


def test_synset_id_equals_its_title(compute_similarity):
    assert compute_similarity("demo-00000010-n", "Crane (bird)") == 1


def test_unknown_name_is_an_error(compute_similarity):
    with pytest.raises(kgbuild.KgbuildError, match="no synset id, title or word 'qzxv'"):
        compute_similarity("heron", "qzxv")


def test_command_reports_the_closest_sense(demo):
    process = run_cli_process("similarity", "crane", "excavator", "--json", "--output", demo)
    assert json.loads(process.stdout)["first"]["title"] == "Crane (machine)"
