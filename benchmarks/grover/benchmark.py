"""Grover's search: the square root of x in GF(16)."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"n": 4, "target": 2}],
    small=[{"n": 3, "target": 2}],
    further=[
        {"n": 2, "target": 3},
        {"n": 3, "target": 5},
        {"n": 4, "target": 0},
        {"n": 4, "target": 13},
        {"n": 4, "target": 15, "iterations": 1},
        {"n": 5, "target": 22},
    ],
    ancillas=["square", "ladder"],
    valid_inputs=lambda case: {"root": range(2 ** case["n"])},
)
