import doctest
import os
import re
import zipfile

import pytest
from hatchling.build import build_wheel
from helpers import ROOT, run_cli_process

import kgbuild


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    """A directory with the unpacked wheel."""
    directory = tmp_path_factory.mktemp("wheel")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(ROOT)
        wheel_name = build_wheel(str(directory))
    with zipfile.ZipFile(directory / wheel_name) as wheel:
        wheel.extractall(directory / "site")
    return directory / "site"


@pytest.mark.parametrize("name", ["ontology/shapes.ttl", "align/data/model.json"])
def test_wheel_contains_data_file(site_packages, name):
    assert (site_packages / "kgbuild" / name).is_file()


def test_demo_runs_from_the_wheel(site_packages, tmp_path):
    env = os.environ | {"PYTHONPATH": str(site_packages)}
    assert "Crane (bird)" in run_cli_process("demo", cwd=tmp_path, env=env).stdout


@pytest.fixture(scope="module")
def working_directory(tmp_path_factory):
    """A directory with the demo build in the default output directory."""
    directory = tmp_path_factory.mktemp("examples")
    kgbuild.demo(directory / "output")
    return directory


def test_api_page_example_prints_the_documented_output(working_directory, monkeypatch, capsys):
    monkeypatch.chdir(working_directory)
    page = (ROOT / "docs/api.md").read_text()
    code, expected = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize("name", sorted(set(kgbuild.__all__) - {"KgbuildError"}))
def test_docstring_example_runs(working_directory, monkeypatch, name):
    monkeypatch.chdir(working_directory)
    docstring = getattr(kgbuild, name).__doc__
    test = doctest.DocTestParser().get_doctest(docstring, {"kgbuild": kgbuild}, name, None, 0)
    assert test.examples
    assert doctest.DocTestRunner().run(test).failed == 0
