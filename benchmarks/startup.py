"""The CPU time of small jobs, relative to that of importing the numerical libraries."""

import shutil
import statistics
import sys
from operator import itemgetter

from benchmarks.harness import KGBUILD, make_row, measure_command

BASELINE = "import numba, polars, scipy.sparse"
BASELINE_COMMAND = [sys.executable, "-c", BASELINE]
SENTENCE = "Angela Merkel deposited money at a bank on the river Rhine."


def measure_beside_baseline(task, commands):
    """Return the median row of `commands`. Baselines surround each, as a machine's speed drifts."""
    rows, baselines = [], [measure_command(BASELINE_COMMAND).cpu_seconds]
    for command in commands:
        seconds = measure_command(command).cpu_seconds
        baselines.append(measure_command(BASELINE_COMMAND).cpu_seconds)
        baseline = statistics.mean(baselines[-2:])
        rows.append(make_row(task, seconds, "CPU s", baseline, BASELINE))
    return sorted(rows, key=itemgetter("ratio"))[len(rows) // 2]


def measure_startup(bench):
    directory = bench.work_directory / "startup"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()

    def make_demo_command(index, cache_index):
        cache = directory / f"cache-{cache_index}"
        caches = [f"{name}={cache}" for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")]
        return ["env", *caches, *KGBUILD, "demo", "--output", directory / f"demo-{index}"]

    yield measure_beside_baseline("first demo", [make_demo_command(n, n) for n in range(3)])
    yield measure_beside_baseline("second demo", [make_demo_command(n, 0) for n in range(3, 8)])
    (text := directory / "sentence.txt").write_text(SENTENCE)
    (table := directory / "table.csv").write_text("name\nviolin\ntrumpet\ndrum\n")
    commands = {
        "query": ["senses"],
        "wikify": [text],
        "annotate": [text],
        "reconcile": [table, "--column", "name", "--target", "synset"],
        "similarity": ["violin", "guitar"],
    }
    for size, output in {"demo": directory / "demo-0", "real build": bench.output}.items():
        for name, arguments in commands.items():
            command = [*KGBUILD, name, *arguments, "--output", output]
            yield measure_beside_baseline(f"{name} on the {size}", [command] * 3)
