"""A coined quantum walk on a cycle of 16 places."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"n": 4, "start": 5, "steps": 5}],
    small=[{"n": 3, "start": 3, "steps": 3}],
    further=[{"n": 2, "start": 2, "steps": 2}, {"n": 5, "start": 14, "steps": 4}],
    ancillas=["carry"],
    valid_inputs=lambda case: {"coin": [0, 1], "place": range(2 ** case["n"])},
)
