"""Builds that are rerun, interrupted or short of disk space, and the cache that they leave."""

import os
import re
import resource
import shutil
import signal
import subprocess
from types import SimpleNamespace

import psutil
import pytest
from helpers import (
    KGBUILD,
    PAGES,
    SAMPLE,
    build_graph,
    read_checksums,
    run_cli,
    run_cli_process,
    wait_until,
)

import kgbuild
from kgbuild.pipeline.progress import Progress

DEMO_ARGUMENTS = ["build", "--config", SAMPLE / "kgbuild.toml"]
KILLED_STAGES = [
    *("wordnet", "pages", "wikipedia", "scores"),
    *("statements", "hypernyms", "dumps", "store"),
]


class StageRecorder(Progress):
    def __init__(self):
        self.executed_stages = set()

    def finish(self, task, note=""):
        if note != "cached":
            self.executed_stages.add(task)


def start_demo_build(output, *options):
    command = list(map(str, [*KGBUILD, *DEMO_ARGUMENTS, "--output", output, *options]))
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def set_free_space(monkeypatch, free_bytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_bytes))


@pytest.fixture(scope="module")
def base_output(tmp_path_factory):
    return build_graph(tmp_path_factory.mktemp("base")).output_directory


@pytest.fixture
def previous_build(base_output, output):
    """The path of a build of the default sources, copied with its cache into `output`."""
    shutil.copytree(base_output, output, symlinks=True)
    return (output / "current").resolve()


def test_unchanged_rerun_executes_no_stage(previous_build, build):
    assert build(progress=(recorder := StageRecorder())).path == previous_build
    assert recorder.executed_stages == set()


def test_rerun_executes_only_the_affected_stages(previous_build, build, tmp_path):
    (tmp_path / "pairs.tsv").write_text("pet\tanimal\n")
    build(isa=tmp_path / "pairs.tsv", progress=(recorder := StageRecorder()))
    affected = {"pairs", "placement", "hypernyms", "dumps", "store", "checks"}
    unaffected = {"wordnet", "pages", "scores", "statements", "wikifier", "search", "wordnet_layer"}
    assert affected <= recorder.executed_stages
    assert not unaffected & recorder.executed_stages


def test_build_resumes_after_sigkill_in_each_stage(demo, previous_build, output):
    existing = set(output.glob("cache/stages/*"))
    for stage in KILLED_STAGES:
        with start_demo_build(output) as process:
            wait_until(lambda stage=stage: set(output.glob(f"cache/stages/{stage}-*")) - existing)
            process.send_signal(signal.SIGSTOP)  # it could finish while its children are listed
            children = psutil.Process(process.pid).children(True)
            process.kill()
        assert psutil.wait_procs(children, timeout=20)[1] == []
        assert (output / "current").resolve() == previous_build
    assert kgbuild.validate(output=output).ok
    run_cli(*DEMO_ARGUMENTS, "--output", output)
    assert read_checksums(output) == read_checksums(demo)


def test_build_resumes_after_sigint(demo, output):
    with start_demo_build(output, "--jobs", 2) as process:
        wait_until(lambda: list(output.glob("cache/stages/candidates-*")))
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    run_cli(*DEMO_ARGUMENTS, "--output", output)
    assert read_checksums(output) == read_checksums(demo)


def test_concurrent_build_is_rejected(output):
    with start_demo_build(output) as process:
        try:
            wait_until(lambda: list(output.glob("cache/stages/*")))
            process.send_signal(signal.SIGSTOP)
            stderr = run_cli_process(*DEMO_ARGUMENTS, "--output", output, status=2).stderr
        finally:
            process.kill()
    assert "another build is running" in stderr


@pytest.mark.parametrize("max_file_bytes", [4_000, 100_000])
def test_build_resumes_after_a_failed_write(demo, previous_build, output, max_file_bytes):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    process = run_cli_process(
        *DEMO_ARGUMENTS, "--output", output, status=2, preexec_fn=limit_file_size
    )
    assert re.search("too large|disk may be full", process.stderr.splitlines()[-1])
    assert (output / "current").resolve() == previous_build
    run_cli(*DEMO_ARGUMENTS, "--output", output)
    assert read_checksums(output) == read_checksums(demo)


def test_disk_estimate_depends_on_article_count_more_than_dump_size(build, monkeypatch):
    set_free_space(monkeypatch, 5_000_000)
    with pytest.raises(kgbuild.KgbuildError, match=r"needs about 0\.0[12] GB more, but 0\.01 GB"):
        build({f"Page {index}": "It is a page." for index in range(2000)})
    assert build({"Dog": "It is a page. " * 30_000}).manifest["counts"]["articles"] == 1


def test_full_disk_allows_a_rerun_but_not_a_new_dump(build, monkeypatch):
    pages = PAGES | {f"Page {index}": "It is a page." for index in range(20)}
    first_build = build(pages)
    set_free_space(monkeypatch, 1000)
    assert build(pages).path == first_build.path
    with pytest.raises(kgbuild.KgbuildError, match="the build needs about"):
        build(pages | {"Owl": "An owl is a bird."})


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Five consecutive builds with `keep=1`, of which three are open or modified."""
    directory = tmp_path_factory.mktemp("history")

    def build_version(version):
        return build_graph(directory, PAGES | {"Count": f"It is {version}."}, keep=1)

    open_build = build_version(0)
    (added_file := build_version(1).path / "notes.txt").write_text("user data")
    (edited_file := build_version(2).path / "alignment.sssom.tsv").write_text("user data")
    unused_path = build_version(3).path
    build_version(4)
    return SimpleNamespace(
        build_version=build_version,
        open_build=open_build,
        added_file=added_file,
        edited_file=edited_file,
        unused_path=unused_path,
    )


def test_unused_old_build_is_removed(history):
    assert not history.unused_path.exists()


def test_open_build_is_retained(history):
    assert history.open_build.path.exists()


def test_build_with_user_data_is_retained(history):
    assert history.added_file.read_text() == history.edited_file.read_text() == "user data"


def test_edited_build_is_not_published_again(history):
    assert (history.build_version(2).path / history.edited_file.name).read_text() != "user data"


def list_usage_flags(output):
    rows = run_cli("cache", "list", "--output", output).stdout.splitlines()[2:]
    return {row.split()[-1] for row in rows}


def test_cache_clean_removes_the_stages_of_a_failed_run(previous_build, build, output, tmp_path):
    (tmp_path / "invalid.tsv").write_text("no header")
    with pytest.raises(kgbuild.KgbuildError):
        build(PAGES | {"Emu": "A bird."}, curated=tmp_path / "invalid.tsv")
    assert list_usage_flags(output) == {"yes", "no"}
    run_cli("cache", "clean", "--output", output)
    assert list_usage_flags(output) == {"yes"}


def test_cache_clean_all_leaves_the_build_usable(previous_build, output):
    run_cli_process("cache", "clean", "--all", "--output", output)
    assert list(output.glob("cache/stages/*")) == []
    assert kgbuild.explain("crane", output=output)["synsets"]
    assert kgbuild.validate(output=output).ok
