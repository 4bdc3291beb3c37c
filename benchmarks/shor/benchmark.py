"""Shor's algorithm: factor 15 with the guess 7."""

from pathlib import Path

from qdbench import Benchmark

BENCHMARK = Benchmark(
    folder=Path(__file__).parent,
    full=[{"modulus": 15, "guess": 7, "bits": 3}],
    small=[{"modulus": 15, "guess": 4, "bits": 2}],
    # Some slips cancel in pairs, so one case has an odd number of modular additions.
    further=[{"modulus": 15, "guess": 2, "bits": 4}, {"modulus": 21, "guess": 2, "bits": 3}],
    ancillas=["scratch", "flag"],
    valid_inputs=lambda case: {"exponent": range(2 ** case["bits"]), "x": range(case["modulus"])},
)
