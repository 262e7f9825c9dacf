"""Compile the kernels once, so that no test with a timeout waits for the compiler."""

from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryDirectory

import kgbuild
from kgbuild.jit import disable_interpreter


def compile_build_kernels():
    disable_interpreter()
    with TemporaryDirectory() as output:
        kgbuild.demo(output).close()


def compile_text_kernels():
    with TemporaryDirectory() as output, kgbuild.demo(output):
        disable_interpreter()
        for process_text in (kgbuild.wikify, kgbuild.annotate_text):
            process_text("A heron and a crane stood in the marsh in Vienna.", output=output)


if __name__ == "__main__":
    # The wikitext kernels come first in a build, and take as long to compile as all the others.
    with ProcessPoolExecutor(1) as executor:
        future = executor.submit(compile_build_kernels)
        compile_text_kernels()
        future.result()
