"""QAOA for the maximum cut of a weighted graph, with the angles of a linear annealing schedule."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"layers": 8}],
    small=[{"layers": 4}],
    further=[{"layers": 1}, {"layers": 5}],
    valid_inputs=lambda case: {"sides": range(32)},
)
