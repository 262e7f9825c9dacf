"""The `kgbuild` command."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Annotated, NamedTuple, NoReturn

import typer

from kgbuild.errors import KgbuildError, wrap_os_errors
from kgbuild.process_tuning import GC_THRESHOLD, SINGLE_THREAD_ENVIRONMENT


class Command(NamedTuple):
    target: str  # a function or Typer group, relative to kgbuild.cli
    summary: str


# Only the requested command is imported, which keeps startup fast.
COMMANDS = {
    "demo": Command("demo.demo", "Build the bundled sample and show what it answers."),
    "build": Command("build.build", "Build, validate and publish a graph."),
    "query": Command("query.query", "Run a SPARQL query."),
    "validate": Command("validate.validate", "Run the checks on the build, or on RDF files."),
    "serve": Command("serve.serve", "Serve the endpoint, linked data, dumps and pages."),
    "explain": Command("explain.explain", "Show the evidence behind links and edges."),
    "wikify": Command("wikify.wikify", "Link the terms of a text to articles and synsets."),
    "annotate": Command("annotate.annotate", "Give each word its sense and each name its article."),
    "reconcile": Command("reconcile.reconcile", "Match a table or thesaurus to the graph."),
    "similarity": Command("similarity.similarity", "Score how related two concepts are."),
    "watlink": Command("watlink.watlink", "Turn is-a pairs of words into edges between synsets."),
    "train": Command("evaluate.train", "Train the aligner on gold links."),
    "train-placement": Command("placement.train_placement", "Train the placement model."),
    "export": Command("export.export", "Export the extended wordnet as WN-LMF."),
    "gazetteer": Command("gazetteer.print_gazetteer", "List the members of a class."),
    "diff": Command("diff.diff", "List what changed between two builds."),
    "evaluate": Command("evaluate.app", "Score one stage of a build."),
    "cache": Command("cache.app", "List or clean an output directory's cache."),
}
INTERRUPTED_STATUS = 128 + signal.SIGINT


def create_app(loaded_commands: Collection[str]) -> typer.Typer:
    """Return the Typer app. Commands not in `loaded_commands` are listed but not imported."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_handle_global_options)
    for name, (target, summary) in COMMANDS.items():
        handler = resolve_name(f"kgbuild.cli.{target}") if name in loaded_commands else lambda: None
        if isinstance(handler, typer.Typer):
            app.add_typer(handler, name=name)
        else:
            # The shell expands a glob after `build --wikipedia` to several arguments.
            context_settings = {"allow_extra_args": name == "build"}
            app.command(name, short_help=summary, context_settings=context_settings)(handler)
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"kgbuild {version('kgbuild')}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn a wordnet and a Wikipedia dump into one linked knowledge graph."""


def main() -> None:
    # Silence the resource tracker, which warns about the locks that `_exit_immediately` leaks.
    sys.warnoptions.append("ignore:resource_tracker")
    _show_compilation_notice()
    gc.set_threshold(GC_THRESHOLD)
    command = _find_command_name(sys.argv[1:])
    if command == "demo":  # on its few rows, threads and collections cost more than they save
        os.environ.update(SINGLE_THREAD_ENVIRONMENT)
        gc.set_threshold(10 * GC_THRESHOLD)
    if command in ("export", "diff"):
        _clean_up_on_termination()
    if status := run_command(sys.argv[1:]):
        _exit_immediately(status)
    gc.freeze()  # the collection at exit would visit every object of the imported libraries


def run_command(arguments: Sequence[str]) -> int:
    """Run the command line `arguments`, print any error, and return the exit status."""
    try:
        with wrap_os_errors():
            create_app([_find_command_name(arguments)])(list(arguments), prog_name="kgbuild")
    except KgbuildError as error:
        print(f"kgbuild: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    return 0


def _find_command_name(arguments: Sequence[str]) -> str:
    return next((argument for argument in arguments if not argument.startswith("-")), "")


def _clean_up_on_termination() -> None:
    """Remove the partial output on SIGTERM and SIGHUP, unless the signal is ignored."""
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, lambda number, _: _exit_immediately(128 + number))


def _show_compilation_notice() -> None:
    logger = logging.getLogger("kgbuild.jit")
    logger.setLevel(logging.INFO)
    logger.addHandler(_StderrHandler())


class _StderrHandler(logging.Handler):
    """Looks up `sys.stderr` on each record, since progress bars replace it while they show."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _exit_immediately(status: int) -> NoReturn:
    """Exit with `status` without joining threads that are still running a query or stage."""
    from kgbuild.io.atomic import remove_temporary_directories

    remove_temporary_directories()
    with suppress(OSError, RuntimeError):  # a signal handler may interrupt a write to stdout
        sys.stdout.flush()
    os._exit(status)
