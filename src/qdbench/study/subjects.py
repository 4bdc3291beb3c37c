"""The study's benchmarks and mutants, by name."""

import functools
from collections.abc import Iterable
from pathlib import Path

from qdbench.circuits.benchmark import Benchmark, load_benchmark
from qdbench.files import read_all
from qdbench.mutants.census import counted, with_duplicates
from qdbench.mutants.inject import Mutant, inject
from qdbench.mutants.taxonomy import load_operators
from qdbench.study.layout import BENCHMARKS, BUGS


@functools.cache
def benchmark_named(name: str) -> Benchmark:
    return load_benchmark(BENCHMARKS / name)


def mutants_of(benchmark: str, style: str) -> list[Mutant]:
    return inject(benchmark_named(benchmark), style, load_operators(BUGS))


def counted_mutants(benchmark: str, style: str, labels: Iterable[Path]) -> list[Mutant]:
    """The mutants that the files `labels` show to be distinct, valid and not equivalent."""
    wanted = set(counted(with_duplicates(read_all(labels)))["id"])
    return [mutant for mutant in mutants_of(benchmark, style) if mutant.id in wanted]
